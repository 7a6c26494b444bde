"""Peak memory of the real command, on input that gives the packs very many candidates."""

import subprocess
import sys
from pathlib import Path

import pytest

FAULTS = Path(__file__).parent / "faults" / "packs"
SWIMS = "(NP (PRP He)) (VP (VBZ swims) (NP (NNS laps))"
ELLIPSIS = f"(S {SWIMS})) (CC and) (S (NP (PRP she)) (VP (VBZ does) (VP (-NONE- *?*)) (RB too)))"
NESTED = f"(S {SWIMS} (SBAR (IN when) (S (NP (PRP she)) (VP (VBZ does) (, ,) (SBAR (IN if) "
PARTICLES = "(VP (VB go) (VB run) (VB get) (RP up) (RP out) (RP off) (RP on))"
# A fresh parent, since a child's peak starts from that of the process which forks it.
MEASURE = """
import resource, subprocess, sys
subprocess.run([sys.executable, "-m", "vpematch", *sys.argv[1:]], check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss // 1024)
"""

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the unit of ru_maxrss varies")


def count_and_megabytes(path, pack):
    command = [sys.executable, "-c", MEASURE, path, "--patterns", pack, "--count"]
    words = subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()
    return int(words[-2]), int(words[-1])


def test_a_sentence_of_800_words():
    count, megabytes = count_and_megabytes(FAULTS / "long-sentence.mrg", "vpe")
    assert count == 100
    assert megabytes < 300


@pytest.mark.parametrize(
    ("pack", "text"),
    [
        pytest.param("vpe", f"(S {ELLIPSIS * 300})", id="longer"),
        pytest.param("vpe", NESTED * 50 + "(VP (MD can))" + ")" * 300, id="nested"),
        pytest.param("vpe", f"(ROOT (S {ELLIPSIS} (. .)))\n" * 10_000, id="dense"),
        pytest.param("vpc", f"(S {PARTICLES})\n" * 15_000, id="dense in particles"),
    ],
)
def test_other_shapes(pack, text, tmp_path):
    (tmp_path / "trees.mrg").write_text(text)
    count, megabytes = count_and_megabytes(tmp_path / "trees.mrg", pack)
    assert count >= 50
    assert megabytes < 400
