"""Basic categories: labels without their function tags and indices."""

import re
from bisect import bisect_left
from collections.abc import Sequence

# A label that starts with a cut character keeps that character's next occurrence, as in -NONE-.
CUTS = r"-=|#^~_\["
BASIC = re.compile(rf"([{CUTS}])(?:[^{CUTS}]+\1)?[^{CUTS}]*|[^{CUTS}]*")


def basic_category(label: str) -> str:
    found = BASIC.match(label)
    return found[0] if found else label


def starting_with(vocabulary: Sequence[str], prefix: str) -> range:
    """The codes of the strings that have this prefix."""
    first = bisect_left(vocabulary, prefix)
    return range(first, bisect_left(vocabulary, prefix + "\U0010ffff" * 2, first))


def codes_in_category(vocabulary: Sequence[str], category: str) -> list[int]:
    size = len(category)
    return [
        code
        for code in starting_with(vocabulary, category)
        if not (label := vocabulary[code])[size : size + 1].isalnum()
        and basic_category(label) == category
    ]
