"""Basic categories: labels without their function tags and indices."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterable, Sequence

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


def is_regex(name: str) -> bool:
    return len(name) > 2 and name[0] == name[-1] == "/"


def fits(names: Iterable[str], label: str) -> bool:
    """Whether it fits one of these basic categories or `/regexes/`."""
    return any(codes_named([label], name) for name in names)


def codes_named(
    vocabulary: Sequence[str], name: str, possible: Callable[[], Iterable[int]] | None = None
) -> list[int]:
    """The codes that fit a basic category or a `/regex/`.

    A regex that does not say how a label starts is tried on just the `possible` codes.
    """
    if not is_regex(name):
        return codes_in_category(vocabulary, name)
    codes: Iterable[int]
    if "|" not in name and (start := re.match(r"/\^((?:(?:[\w-]|\\\W)(?![?*{]))+)", name)):
        codes = starting_with(vocabulary, re.sub(r"\\(.)", r"\1", start[1]))
    else:
        codes = possible() if possible else range(len(vocabulary))
    search = re.compile(name[1:-1]).search
    return [code for code in codes if search(vocabulary[code])]
