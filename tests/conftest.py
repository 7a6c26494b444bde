import importlib.util
import os
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest

# A shell's background jobs ignore Ctrl-C, and the commands under test would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_itemcollected(item):
    """Let `-k` choose by what a test needs: `-k 'not uses_browser and not uses_data'`."""
    item.extra_keyword_matches.update(
        f"uses_{fixture}" for fixture in ("browser", "data") if fixture in item.fixturenames
    )


def lacking(reason):
    """A user's run skips what it cannot do; CI must be able to do everything."""
    if os.environ.get("CI"):
        pytest.fail(reason)
    pytest.skip(reason)


def needs(module, extra):
    if importlib.util.find_spec(module) is None:
        lacking(f"needs {module}, from the `{extra}` extra")


@pytest.fixture(scope="session")
def data():
    if not os.environ.get("VPEMATCH_DATA"):
        lacking("needs the corpora: set VPEMATCH_DATA")
    return Path(os.environ["VPEMATCH_DATA"]).resolve()


@pytest.fixture(scope="module")
def browser():
    """Not for the whole session, since Playwright occupies this thread's event loop."""
    needs("playwright", "test")
    from serving import chromium, open_browser

    if not chromium():
        lacking("needs Chromium on the PATH")
    with open_browser() as opened:
        yield opened


@pytest.fixture(scope="session")
def served(tmp_path_factory):
    from browsing import Lab

    own = Lab(tmp_path_factory.mktemp("workbench"))
    yield own
    own.bench.kill()


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("VPEMATCH_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session")
def run():
    """Run the real command."""

    def run_command(*arguments, **options):
        command = [sys.executable, "-m", "vpematch", *map(str, arguments)]
        return subprocess.run(command, capture_output=True, encoding="utf-8", **options)

    return run_command


@pytest.fixture(scope="session")
def on_terminal():
    """Run the real command with a terminal as one of its streams, and give all that it showed."""

    def shown(*arguments, stream="stdout", **variables):
        ours, theirs = os.openpty()
        env = {**os.environ, "TERM": "xterm", "NO_COLOR": "", **variables}
        command = [sys.executable, "-m", "vpematch", *map(str, arguments)]
        with subprocess.Popen(command, env=env, **{stream: theirs}) as process:
            os.close(theirs)
            screen = b""
            # One read may give only part. Linux marks the end with an error, others with no bytes.
            with os.fdopen(ours, "rb", buffering=0) as terminal, suppress(OSError):
                while more := terminal.read(10_000):
                    screen += more
        assert process.returncode == 0
        return screen.decode()

    return shown
