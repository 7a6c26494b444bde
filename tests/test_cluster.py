import os
import signal
import subprocess
import sys

import pytest
from conftest import needs
from made_up import treebank

RULES = """
rule _pair
  match NN=noun $+ VB=verb
  emit noun.word, verb.word
tally _pair
rule frequent
  match NN=noun $+ VB=verb ,,3 (MD < café)
  emit times = frequency(_pair, noun.word, verb.word)
"""


@pytest.fixture
def cluster(tmp_path):
    needs("distributed", "cluster")
    import dask
    from distributed import Client, LocalCluster

    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "local_directory": tmp_path}
    with (
        dask.config.set({"distributed.scheduler.http.routes": []}),
        LocalCluster(n_workers=2, threads_per_worker=1, **local) as workers,
        Client(workers) as client,
    ):
        yield client


def test_a_cluster_gives_the_same_output_though_a_worker_is_killed(run, cluster, tmp_path):
    (tmp_path / "long.mrg").write_text(treebank(0, 1500) * 100, "utf-8")
    (tmp_path / "rules.vpm").write_text(RULES, "utf-8")
    search = [tmp_path / "long.mrg", "--patterns", tmp_path / "rules.vpm", "--to", "jsonl"]
    expected = run(*search, check=True).stdout
    victim = min(cluster.run(os.getpid).values())
    command = [sys.executable, "-m", "vpematch", *search, "--no-cache", "--scheduler"]
    with subprocess.Popen([*command, cluster.scheduler.address], stdout=subprocess.PIPE) as there:
        output = there.stdout.readline()
        os.kill(victim, signal.SIGKILL)
        output += there.stdout.read()
    assert there.returncode == 0
    assert output.decode() == expected
    assert any(cluster.run(lambda dask_worker: dask_worker.state.executed_count).values())


def test_a_wrong_address_is_an_error(run, tmp_path):
    needs("distributed", "cluster")
    (tmp_path / "x.mrg").write_text("(VP go)")
    done = run(tmp_path, "-e", "VP", "--scheduler", "nonsense://127.0.0.1")
    assert done.returncode == 2
    assert "--scheduler" in done.stderr and "Traceback" not in done.stderr
