"""What `lint-imports` does not check: circles of files, class names, and names in the manual."""

import ast
import re
from collections import defaultdict
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

import pytest

import vpematch

ROOT = Path(__file__).parent.parent
ENGINE = ROOT / "engine"


@pytest.fixture(scope="module")
def modules():
    """Every node of each module, so those inside functions and under TYPE_CHECKING too."""
    return {
        ".".join(path.relative_to(ENGINE).with_suffix("").parts).removesuffix(".__init__"): list(
            ast.walk(ast.parse(path.read_text("utf-8")))
        )
        for path in ENGINE.rglob("*.py")
    }


def imported(nodes, modules):
    for node in nodes:
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, "imports are absolute"
            names = (f"{node.module}.{alias.name}" for alias in node.names)
            yield from (name if name in modules else node.module for name in names)


def test_no_files_import_each_other(modules):
    graph = {name: set(imported(nodes, modules)) for name, nodes in modules.items()}
    assert "vpematch.api.packs" in graph["vpematch.api.corpus"]
    try:
        TopologicalSorter(graph).prepare()
    except CycleError as error:
        pytest.fail(" imports ".join(reversed(error.args[1])))


def test_no_two_classes_share_a_name(modules):
    homes = defaultdict(list)
    for module, nodes in modules.items():
        for node in nodes:
            if isinstance(node, ast.ClassDef):
                homes[node.name].append(module)
    assert homes["Pack"] == ["vpematch.api.packs"]
    assert {name: own for name, own in homes.items() if len(own) > 1} == {}


def test_the_manual_uses_only_public_names_and_has_them_all():
    pages = [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]
    text = "\n".join(page.read_text("utf-8") for page in pages if page.name != "architecture.md")
    assert set(re.findall(r"(?<![\w/])vpematch\.(\w+)", text)) <= set(vpematch.__all__)
    python = (ROOT / "docs/python.md").read_text("utf-8")
    assert [name for name in vpematch.__all__ if not re.search(rf"[`.]{name}\b", python)] == []
