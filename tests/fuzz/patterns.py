"""Fuzz pattern files, from loading to matching: only our own errors may come out.

pip install atheris && python tests/fuzz/patterns.py -max_total_time=600
"""

import re
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["vpematch.language", "vpematch.match"]):
    from vpematch.errors import VpematchError
    from vpematch.language.load import load_text
    from vpematch.match.expressions import evaluation  # noqa: F401
    from vpematch.match.matcher import Matcher
    from vpematch.match.sequences import relation  # noqa: F401
    from vpematch.readers.formats import read_text

ROOT = Path(__file__).parents[2]
TREES = read_text(
    "(S (NP-1 (DT the) (NN cat)) (VP (MD can) (, ,) (VP (-NONE- *?*)))) () (A (B b) (B b) c)"
)


def try_file(data):
    with suppress(VpematchError):
        matcher = Matcher(TREES)
        for rule in load_text(data.decode(errors="replace")).checked:
            matcher.count(rule, "all")
            matcher.apply(rule, matcher.find(rule, "distinct"))


def write_seeds(folder):
    manual = (ROOT / "docs/language.md").read_text("utf-8").replace("\\|", "|")
    pieces = re.findall(r"`([^`\n]+)`", manual)
    shapes = ["match {}", "match __=x {} __", "match __=x .{{ {} }}", "match __=a < __=b emit {}"]
    seeds = [f"rule r {shape.format(piece)}" for piece in pieces for shape in shapes]
    seeds += re.findall(r"```vpm.*?\n(?:import.*?\n)?(.*?)```", manual, re.S)
    for number, seed in enumerate(seeds):
        Path(folder, str(number)).write_text(seed, "utf-8")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        write_seeds(folder)
        atheris.Setup([*sys.argv, "-max_len=600", "-timeout=20", folder], try_file)
        atheris.Fuzz()
