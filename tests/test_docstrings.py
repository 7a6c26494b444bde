"""The examples in the docstrings of the public names, each run in a folder with a small pack."""

import doctest
import inspect
from pathlib import Path

import pytest
from small_pack import write_gold, write_pack

import vpematch

FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


def examples(name):
    names = {"vpematch": vpematch, "Path": Path}
    names |= {public: getattr(vpematch, public) for public in vpematch.__all__}
    own = getattr(vpematch, name)
    return [test for test in doctest.DocTestFinder().find(own, name, globs=names) if test.examples]


@pytest.mark.parametrize("name", vpematch.__all__)
def test_a_public_name_has_an_example_and_its_examples_run(name, tmp_path, monkeypatch):
    assert ">>>" in inspect.getdoc(getattr(vpematch, name))
    for number, test in enumerate(examples(name)):
        folder = tmp_path / str(number)
        folder.mkdir()
        write_pack(folder), write_gold(folder)
        monkeypatch.chdir(folder)
        report = []
        result = doctest.DocTestRunner(optionflags=FLAGS).run(test, out=report.append)
        assert not result.failed, "".join(report)
