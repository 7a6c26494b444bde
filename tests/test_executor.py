"""The executor: the same results wherever the work runs, and no fork beside a thread."""

import io
import os
import pickle
import subprocess
import sys
import time

import numpy as np
import pytest

from vpematch import Corpus
from vpematch.stream.executor import Executor

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="workers are forked only on Linux")
PRELUDE = """
import os, threading
from vpematch.stream.executor import Executor

def forks(work=lambda _: os.getpid()):
    with Executor(2, forked=work) as executor:
        return os.getpid() not in list(executor.map(work, range(8)))
"""
PATIENT = "from vpematch.stream import threads; threads.ENDING_SECONDS = 20\n"
"""On a busy machine, a thread may take longer to end than the engine waits."""


def alone(script, blas_threads=1):
    """In a process with no other thread but NumPy's, if any, which the tests' own is not."""
    env = os.environ | {"OPENBLAS_NUM_THREADS": str(blas_threads)}
    command = [sys.executable, "-W", "error", "-c", PRELUDE + script]
    return subprocess.run(command, capture_output=True, text=True, env=env, timeout=60)


@pytest.mark.parametrize("jobs", [1, 3])
def test_results_and_errors_come_in_order(jobs):
    def items():
        yield from (4, 2, 1)
        raise KeyError

    def slow_inverse(number):
        time.sleep(number / 200)
        return 1 / number

    with Executor(jobs) as executor:
        results = executor.map(slow_inverse, items())
        assert [next(results) for _ in range(3)] == [0.25, 0.5, 1]
        with pytest.raises(KeyError):
            next(results)
        with pytest.raises(ZeroDivisionError):
            list(executor.map(slow_inverse, [1, 0]))


def test_a_parser_leaves_threads_for_a_process_of_its_own():
    with Executor(2) as executor:
        assert executor.submit(os.getpid)() == os.getpid()
        assert executor.submit(os.getppid, apart=True)() == os.getpid()
        assert executor.submit(os.write, 1, b"chatter", apart=True)() == 7
        with pytest.raises(ZeroDivisionError):
            executor.submit(divmod, 1, 0, apart=True)()


@on_linux
def test_each_pass_forks_though_the_one_before_had_threads():
    done = alone(f"{PATIENT}print(all(forks() for _ in range(30)))")
    assert (done.stdout, done.stderr) == ("True\n", "")


@on_linux
def test_numpys_threads_end_before_a_fork_and_its_algebra_still_works():
    script = """
import numpy
counts, square = set(), numpy.ones((300, 300))
fork = os.fork
os.fork = lambda: counts.add(len(os.listdir("/proc/self/task"))) or fork()
print([(forks(), int((square @ square)[0, 0])) for _ in range(2)], counts)
"""
    can_end_them = np.lib.NumpyVersion(np.__version__) < "2.6.0"
    done = alone(PATIENT * can_end_them + script, blas_threads=2)
    forked, on_threads = "[(True, 300), (True, 300)] {1}\n", "[(False, 300), (False, 300)] set()\n"
    assert done.stderr == ""
    assert done.stdout == forked or (done.stdout == on_threads and not can_end_them)


@on_linux
@pytest.mark.parametrize(
    "start",
    [
        "threading.Thread(target=threading.Event().wait, daemon=True).start()",
        "import faulthandler; faulthandler.dump_traceback_later(99)",  # A thread unknown to Python.
    ],
)
def test_nothing_is_forked_beside_a_thread(start):
    done = alone(f"{start}; print(forks())")
    assert (done.stdout, done.stderr) == ("False\n", "")


@on_linux
def test_the_progress_bar_does_not_prevent_forks():
    bar = "terminal.PATIENCE_SECONDS = 0; terminal.Progress()(1, 4)"
    assert alone(f"from vpematch.cli import terminal; {bar}; print(forks())").stdout == "True\n"


@on_linux
def test_a_killed_worker_is_an_error():
    assert "VpematchError: a worker was killed" in alone("forks(os._exit)").stderr


def test_a_worker_that_misses_the_signal_to_stop_still_ends():
    script = (
        "import signal; from vpematch.stream.processes import Processes\n"
        "def deafen(): signal.signal(signal.SIGTERM, signal.SIG_IGN)\n"
        "pool = Processes(1, deafen); pool.prepare(deafen)(); pool.close()"
    )
    subprocess.run([sys.executable, "-c", script], check=True, timeout=30)


@on_linux
def test_a_worker_that_is_stopped_in_a_finalizer_is_quiet_and_removes_its_own_draft(tmp_path):
    script = f"""
import signal, pathlib
from vpematch.files import replacing
folder = pathlib.Path({str(tmp_path)!r})
class Stopped:
    def __del__(self):
        signal.raise_signal(signal.SIGTERM)
def work(_):
    with replacing(folder / "theirs"):
        Stopped()
with replacing(folder / "ours"):
    try:
        forks(work)
    except Exception as error:
        print(error)
"""
    done = alone(script)
    assert done.stderr == "" and "a worker was killed" in done.stdout
    assert [path.name for path in tmp_path.iterdir()] == ["ours"]


def test_any_thread_can_keep_numpy_to_one_thread_after_another_has():
    script = """
import numpy, threadpoolctl
from vpematch.blas import one_blas_thread

def threads():
    return {own["num_threads"] for own in threadpoolctl.threadpool_info()}

limited, before = one_blas_thread()(lambda _: threads()), threads()
assert limited(0) <= {1}
with Executor(2) as executor:
    assert all(own <= {1} for own in executor.map(limited, range(50)))
assert threads() == before
"""
    done = alone(script, blas_threads=2)
    assert done.returncode == 0, done.stderr


def test_a_shard_may_gain_a_column_while_it_is_sent():
    """As when the workbench takes a label while another thread sends the corpus to a worker."""
    [shard] = Corpus("(S (NP (PRP He)) (VP (MD can)))").stream.shards()

    class Interrupted(pickle.Pickler):
        def persistent_id(self, value):
            if value is shard.parent:
                assert len(shard.forms) == 2

    assert "forms" not in vars(shard)
    Interrupted(sent := io.BytesIO()).dump(shard)
    assert pickle.loads(sent.getvalue()).forms.tolist() == ["He", "can"]
