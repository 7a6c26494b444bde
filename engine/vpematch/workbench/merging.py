"""Joining two edits of one text, such that nothing that either of them wrote is lost."""

from difflib import SequenceMatcher


def merged(base: str, theirs: str, ours: str) -> str:
    """Where both have rewritten a line, both versions stand, theirs first."""
    lines = base.splitlines()
    (their_kept, their_new), (our_kept, our_new) = (_edit(lines, own) for own in (theirs, ours))
    result: list[str] = []
    for place in range(len(lines) + 1):
        one, other = their_new.get(place, []), our_new.get(place, [])
        result += one + other * (other != one)
        result += [lines[place]] if place in their_kept and place in our_kept else []
    return "".join(line + "\n" for line in result)


def _edit(lines: list[str], text: str) -> tuple[set[int], dict[int, list[str]]]:
    """The places of the lines that stay, and the new lines that come before each place."""
    edited, kept, new = text.splitlines(), set[int](), {}
    for kind, start, stop, first, last in SequenceMatcher(None, lines, edited, False).get_opcodes():
        if kind == "equal":
            kept.update(range(start, stop))
        else:
            new[start] = edited[first:last]
    return kept, new
