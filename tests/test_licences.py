"""The notices that others' word lists and corpora require in every copy."""

import re

import pytest

from vpematch.resources import PATTERNS

NOTICES = (PATTERNS / "NOTICES.md").read_text("utf-8")


@pytest.mark.parametrize("source", ["wordnet", "erg"])
def test_required_notices_are_given_word_for_word(source, data):
    notice = (data / "licences" / f"{source}.txt").read_text("utf-8")
    without_line_numbers = re.sub(r"(?m)^ *\d+ ", "", notice)
    assert " ".join(without_line_numbers.split()) in " ".join(NOTICES.split())


def test_every_word_list_has_its_terms():
    lists = [path.name for path in PATTERNS.rglob("*.txt")]
    assert lists
    assert [name for name in lists if f"`{name}`" not in NOTICES] == []
