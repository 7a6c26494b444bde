"""A file's changes as a unified diff, which `patch` and `git apply` can make."""

import re
from collections.abc import Iterable, Iterator
from difflib import SequenceMatcher
from itertools import takewhile
from operator import eq

CONTEXT = 3
LONGEST_COMPARED = 200


def unified(name: str, stretches: Iterable[tuple[str, str]]) -> Iterator[str]:
    """`stretches` is all of the file, in pieces as they are and as they will be."""
    name += "\t" * (" " in name)  # Or `patch` would end it at the space.
    heading = f"--- {name}\n+++ {name}\n"
    hunk: list[str] = []
    same: list[str] = []
    """The unchanged lines since the last change, or as many of them as could be shown."""
    old_line = new_line = 0
    starts = 0, 0
    for old, new in _compared(stretches):
        if old is new:
            same += old[: 2 * CONTEXT + 1]
            if hunk and len(same) > 2 * CONTEXT:
                yield heading + _hunk(starts, hunk + _marked(" ", same[:CONTEXT]))
                heading, hunk = "", []
            if not hunk:
                same = (same + old[2 * CONTEXT + 1 :][-CONTEXT:])[-CONTEXT:]
        else:
            if not hunk:
                starts = old_line - len(same), new_line - len(same)
            hunk += [*_marked(" ", same), *_marked("-", old), *_marked("+", new)]
            same = []
        old_line, new_line = old_line + len(old), new_line + len(new)
    if hunk:
        yield heading + _hunk(starts, hunk + _marked(" ", same[:CONTEXT]))


def _compared(stretches: Iterable[tuple[str, str]]) -> Iterator[tuple[list[str], list[str]]]:
    """Runs of old and new lines. One that has not changed is the same list twice."""
    for before, after in _whole_lines(stretches):
        old = _lines(before)
        if before == after:
            yield old, old
        else:
            for own, new in _runs(old, _lines(after)):
                yield own, own if own == new else new


def _runs(old: list[str], new: list[str]) -> Iterator[tuple[list[str], list[str]]]:
    """Lines that repeat can take `SequenceMatcher` cubic time, so it is given only a few."""
    first = _shared(old, new)
    last = _shared(old[first:][::-1], new[first:][::-1])
    head, tail = old[:first], old[len(old) - last :]
    old, new = old[first : len(old) - last], new[first : len(new) - last]
    yield head, head
    if max(len(old), len(new)) <= LONGEST_COMPARED:
        for _, a, b, c, d in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
            yield old[a:b], new[c:d]
    elif len(old) == len(new):
        yield from (([one], [other]) for one, other in zip(old, new, strict=True))
    else:
        yield old, new
    yield tail, tail


def _shared(old: list[str], new: list[str]) -> int:
    """How many lines they start with alike."""
    return sum(takewhile(bool, map(eq, old, new)))


def _whole_lines(stretches: Iterable[tuple[str, str]]) -> Iterator[tuple[str, str]]:
    olds: list[str] = []
    news: list[str] = []
    for old, new in stretches:
        if old == new and "\n" in old:
            first, last = old.index("\n") + 1, old.rindex("\n") + 1
            yield "".join([*olds, old[:first]]), "".join([*news, old[:first]])
            yield old[first:last], old[first:last]
            olds, news = [old[last:]], [old[last:]]
        else:
            olds.append(old)
            news.append(new)
            if old.endswith("\n") and new.endswith("\n"):
                yield "".join(olds), "".join(news)
                olds, news = [], []
    yield "".join(olds), "".join(news)


def _lines(text: str) -> list[str]:
    return re.findall(r"[^\n]*\n|[^\n]+", text)


def _marked(mark: str, lines: list[str]) -> list[str]:
    return [mark + line for line in lines]


def _hunk(starts: tuple[int, int], lines: list[str]) -> str:
    sizes = (sum(line[0] != other for line in lines) for other in "+-")
    old, new = (f"{start + bool(size)},{size}" for start, size in zip(starts, sizes, strict=True))
    ended = (own if own[-1] == "\n" else f"{own}\n\\ No newline at end of file\n" for own in lines)
    return f"@@ -{old} +{new} @@\n{''.join(ended)}"
