"""Fuzz the tree reader: only our own errors, or well-formed shards, may come out.

pip install atheris && python tests/fuzz/trees.py -max_total_time=600
"""

import shutil
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import atheris
import numpy as np

with atheris.instrument_imports(include=["vpematch.readers", "vpematch.corpus"]):
    from vpematch.errors import VpematchError
    from vpematch.readers.base import ReadOptions
    from vpematch.readers.brackets import reader, tidy  # noqa: F401
    from vpematch.readers.formats import read_text


def try_file(data):
    # The decoder refuses NUL before any reader sees it.
    text = data.decode(errors="replace").replace("\0", "")
    for skip_bad in (False, True):
        with suppress(VpematchError):
            shard = read_text(text, ReadOptions("brackets", skip_bad=skip_bad))
            nodes = np.arange(len(shard))
            assert ((shard.parent < nodes) & (nodes < shard.end)).all()
            assert (shard.end <= shard.tree_start[shard.tree_of + 1]).all()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        shutil.copytree(Path(__file__).parents[1] / "inputs", folder, dirs_exist_ok=True)
        atheris.Setup([*sys.argv, "-max_len=600", "-timeout=20", folder], try_file)
        atheris.Fuzz()
