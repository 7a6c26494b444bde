"""The examples in the docstrings of the public names, each run in a folder with a small pack."""

import doctest
import inspect
import re
from pathlib import Path

import pytest
from small_pack import write_gold, write_pack

import vpematch

FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


def examples(name):
    names = {"vpematch": vpematch, "Path": Path}
    names |= {public: getattr(vpematch, public) for public in vpematch.__all__}
    own = getattr(vpematch, name)
    bases = [base for base in getattr(own, "__mro__", ())[1:] if "vpematch" in base.__module__]
    found = (doctest.DocTestFinder().find(part, name, globs=names) for part in [own, *bases])
    return [test for tests in found for test in tests if test.examples]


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


def test_each_method_that_the_manual_names_has_an_example():
    manual = (Path(__file__).parents[1] / "docs" / "python.md").read_text(encoding="utf-8")
    methods = {
        f"{name}.{own}": inspect.getdoc(method) or ""
        for name in vpematch.__all__
        for own, method in inspect.getmembers(getattr(vpematch, name), inspect.isroutine)
        if re.search(rf"[`.]{own}\(", manual) and not inspect.ismethoddescriptor(method)
    }
    assert "Fit.with_neural" in methods
    assert [name for name, text in methods.items() if ">>>" not in text] == []
