"""The `vpematch` command: choosing a verb, and turning every way to end into an exit status."""

import gc
import os
import sys
from argparse import ArgumentParser, RawDescriptionHelpFormatter
from importlib import import_module

from vpematch.cli import terminal
from vpematch.errors import VpematchError

# Each verb's module, and there the functions that add its arguments and run it.
VERBS = {
    **{
        verb: (verb, "add_arguments", "main")
        for verb in ("search", "check", "induce", "parse", "rewrite", "serve", "cache")
    },
    "fit": ("learn", "add_fit_arguments", "fit"),
    "score": ("learn", "add_score_arguments", "score"),
}
ERROR, INTERRUPTED = 2, 130


def run() -> None:
    # No worker is forked beside a thread. OpenBLAS's would do nothing but slow NumPy's import, and
    # Arrow's, which LightGBM starts if pyarrow is installed, would do nothing at all.
    os.environ.update(OPENBLAS_NUM_THREADS="1", JE_ARROW_MALLOC_CONF="background_thread:false")
    # PyTorch's threads would spin as they wait, which on a busy machine triples the time.
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
    gc.set_threshold(200_000)
    for name in ("stdout", "stderr"):  # Python has None for one that was closed, as by `2>&-`.
        setattr(sys, name, getattr(sys, name) or open(os.devnull, "w"))  # noqa: PTH123, SIM115
    # CPython keeps frames in blocks of 16 kB, and maps and unmaps one for each call that crosses an
    # edge: imports did so 1,600 times, a tenth of a small search. A large frame gets a large block.
    main.__code__ = main.__code__.replace(co_stacksize=1 << 15)
    status = main(sys.argv[1:])
    terminal.Progress.hide()
    if "distributed" in sys.modules or "multiprocessing" in sys.modules:
        sys.exit(status)
    # All output is flushed, and freeing each object in turn takes longer than a small search.
    os._exit(status)


def main(words: list[str]) -> int:
    try:
        return _run_verb(words)
    except BrokenPipeError:
        # Python would try to flush what is left once more on its way out.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except KeyboardInterrupt:
        return INTERRUPTED
    except VpematchError as error:
        terminal.note(str(error), "error")
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        terminal.note(f"{place}{error.strerror or error}", "error")
    except MemoryError:
        terminal.note("out of memory", "error")
    except Exception:
        # Python's own status, 1, would read as "nothing found".
        import traceback

        terminal.note(f"a fault in vpematch; please report it\n{traceback.format_exc()}", "error")
    return ERROR


def _run_verb(words: list[str]) -> int:
    if "--patterns" not in words:  # A bundled pack is kept parsed, and needs no Lark.
        _import_lark()
    named = bool(words) and words[0] in VERBS
    verb = words[0] if named else "search"
    module_name, add_arguments, act = VERBS[verb]
    module = import_module(f"vpematch.cli.{module_name}")
    parser = ArgumentParser(
        prog=f"vpematch {verb}" if named else "vpematch",
        description=(module.__doc__ or "").partition("\n")[0],
        formatter_class=RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    getattr(module, add_arguments)(parser)
    if not words:
        parser.print_help(sys.stderr)
        return ERROR
    arguments = parser.parse_intermixed_args(_attach_patterns(words[named:]))
    return int(getattr(module, act)(arguments))


def _import_lark() -> None:
    """It imports `regex` if it can, for an option that we do not use: 5% of a small search."""
    if "regex" not in sys.modules:
        sys.modules["regex"] = None  # type: ignore[assignment]
        import_module("lark")
        del sys.modules["regex"]


def _attach_patterns(words: list[str]) -> list[str]:
    """A pattern may begin with a hyphen, as `-NONE-` does, and is then no option."""
    attached: list[str] = []
    for word in words:
        if attached and attached[-1] == "-e":
            attached[-1] = f"--expression={word}"
        else:
            attached.append(word)
    return attached
