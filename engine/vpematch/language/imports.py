"""Finding and reading pattern files, and the files that they name."""

from collections.abc import Iterator
from pathlib import Path

from vpematch import limits
from vpematch.errors import PatternError
from vpematch.language.expressions import Constant
from vpematch.language.parser import parse
from vpematch.language.source import Located, Source, error_at
from vpematch.language.statements import Statement
from vpematch.resources import PATTERNS

IMPORTED = ("words", "let", "rule", "feature", "tally")


def read_source(path: Path, limit: int = limits.PATTERN_CHARACTERS) -> Source:
    """It stops just past the limit, for the caller to refuse."""
    try:
        with path.open(encoding="utf-8-sig") as stream:
            return Source(str(path), stream.read(limit + 1))
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise PatternError(f"{path}:{line}: not UTF-8; save it as UTF-8", line) from None
    except OSError as error:
        raise PatternError(f"{path}: {error.strerror}") from None


def locate(name: Located, folder: Path | None) -> Path:
    """A pattern file: beside the one that names it, or else among the bundled ones."""
    if name.lower().endswith(".vpm") and name.isprintable():
        for base in filter(None, (folder, PATTERNS)):
            if len(name) < 250 and (base / name).is_file():
                return base / name
    hint = "name a .vpm file beside this one, or a bundled one such as english.vpm"
    raise error_at(name, "there is no such pattern file", hint)


def statements_of(source: Source, folder: Path | None, seen: set[Path]) -> list[Statement]:
    """A file's statements, with its imports' in their place. `seen` gains each file read."""
    return list(_expand(source, folder, (Path(source.file).resolve(),), seen))


def _expand(
    source: Source, folder: Path | None, importers: tuple[Path, ...], seen: set[Path]
) -> Iterator[Statement]:
    for statement in parse(source, "file"):
        if statement.keyword == "words" and isinstance(statement.value, str):
            yield statement._replace(value=_word_list(statement.value, folder, seen))
        elif statement.keyword != "import":
            yield statement
        else:
            path = locate(statement.name, folder)
            real = path.resolve()
            if real in importers:
                raise error_at(statement.name, "these files import each other")
            if len(importers) > limits.REFERENCE_NESTING:
                problem = f"imports are nested past the limit of {limits.REFERENCE_NESTING}"
                raise error_at(statement.name, problem)
            if real not in seen:
                seen.add(real)
                inner = _expand(read_source(path), path.parent, (*importers, real), seen)
                for each in inner:
                    if each.keyword in ("needs", "needed"):
                        # The need stays behind, but its rule must not become a column here.
                        yield each._replace(keyword="needed")
                    elif each.keyword in IMPORTED:
                        yield each


def _word_list(name: str, folder: Path | None, seen: set[Path]) -> list[Constant]:
    # A stranger's pack must not read files from elsewhere on the machine.
    path = (folder / name).resolve() if folder and name.isprintable() and len(name) < 250 else None
    if not (folder and path and path.is_relative_to(folder.resolve()) and path.is_file()):
        raise error_at(name, "there is no such word list", "it lies in the pattern file's folder")
    seen.add(path)
    text = read_source(path, limits.WORD_LIST_CHARACTERS).text
    if len(text) > limits.WORD_LIST_CHARACTERS:
        raise error_at(name, f"longer than the limit of {limits.WORD_LIST_CHARACTERS:,} characters")
    lines = (" ".join(line.split()) for line in text.split("\n"))
    return [Constant(line) for line in lines if line and not line.startswith("#")]
