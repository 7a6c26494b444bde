"""Telling what a file is from its opening, by the signatures in grammars/formats.toml."""

import re
from collections.abc import Callable, Mapping
from functools import cache, partial
from typing import Any

from vpematch.corpus.tables import load_table
from vpematch.once import once
from vpematch.readers.kinds import PROSE, UNKNOWN, Kind
from vpematch.readers.tags import has_letter, is_known, share

LINES_READ = 400
LINES_TESTED = 24
LINE_CHARS = 300
TOKENS_TESTED = 120
SEARCHED_CHARS = 1_500
UNSPACED_WORD_CHARS = 6
"""Scripts that use no spaces are cut into words of this length."""
_compiled = cache(partial(re.compile, flags=re.M))


def recognise(opening: str, extension: str, is_in_format: Callable[[str, str], bool]) -> Kind:
    """`is_in_format` asks a format's own reader about the opening."""
    table, sample = load_table("formats"), _Sample(opening)
    is_document = extension in table["prose"]["extensions"]
    by_extension = _kinds_by_extension().get(extension)
    for signature in table["signature"]:
        if len(signature) == 1:
            if is_in_format(signature["format"], opening):
                return _kind(signature)
        elif (not is_document or "is_result" in signature) and sample.fits(signature):
            kind = _kind(signature)
            return by_extension if by_extension and kind == PROSE else kind
    if by_extension:
        return by_extension
    return PROSE if is_document or sample.is_prose(table["prose"]) else UNKNOWN


def is_marked_up(text: str, format_name: str, is_stray: bool) -> bool:
    """Whether a file that is in a corpus's format, or named as one, is a search's result."""
    table, sample = load_table("formats"), _Sample(text)
    if is_stray and any(sample.fits(s) for s in table["signature"] if "is_result" in s):
        return True
    marks = table["results"]
    pattern = marks.get(format_name) or is_stray and marks["stray"].get(format_name)
    return bool(pattern and re.search(pattern, sample.text))


@cache
def _kinds_by_extension() -> dict[str, Kind]:
    signatures = load_table("formats")["signature"]
    return {extension: _kind(s) for s in signatures for extension in s.get("extensions", ())}


def _kind(signature: Mapping[str, Any]) -> Kind:
    return Kind(**{field: signature[field] for field in Kind._fields if field in signature})


class _Sample:
    def __init__(self, opening: str) -> None:
        text = re.sub(r"\r\n?", "\n", opening) if "\r" in opening else opening
        self.text = text.lstrip().replace(" \n", "\n")

    @once
    def lines(self) -> list[str]:
        lines = list(filter(str.strip, self.text.split("\n", LINES_READ)[:LINES_READ]))
        lines = [line for line in lines if line[0] != "#" or line[1:2] == "#"] or lines
        return [line[:LINE_CHARS] for line in _spread(lines, LINES_TESTED)]

    @once
    def tokens(self) -> list[str]:
        return _spread(" ".join(self.lines).split(), TOKENS_TESTED)

    def fits(self, signature: Mapping[str, Any]) -> bool:
        if "opening" in signature and not _compiled(signature["opening"]).match(self.text):
            return False
        if "lines" in signature:
            found = share(map(_compiled(signature["lines"]).match, self.lines))
            if found <= signature.get("share", 0.5) or len(self.lines) < signature.get("least", 1):
                return False
        if "tokens" in signature:
            found = share(map(_compiled(signature["tokens"]).fullmatch, self.tokens))
            if found <= signature.get("share", 0.5):
                return False
        if "anywhere" in signature:
            return bool(_compiled(signature["anywhere"]).search(self.text, 0, SEARCHED_CHARS))
        return True

    def is_prose(self, test: Mapping[str, Any]) -> bool:
        text = re.sub(test["unmarked"], " word ", "\n".join(self.lines), flags=re.M)
        text = re.sub(rf"[\u0e00-\uffff]{{{UNSPACED_WORD_CHARS}}}", r"\g<0> ", text)
        tokens = list(filter(re.compile(r"[^\W_]").search, _spread(text.split(), TOKENS_TESTED)))
        words = [token for token in tokens if has_letter(token) and not token[:3].isdecimal()]
        marked = list(filter(re.compile(test["marked"]).search, words))
        if len(marked) <= 2:  # A short text may be little more than "and/or".
            marked = [word for word in marked if not re.fullmatch(r"\W*\w+(/\w+)+\W*", word)]
        runs = _spread(re.findall(r"[^\W\d_]+", text), TOKENS_TESTED)
        # In lower case, tags such as TO and DO, which may be words in capitals, are not known.
        tags = [run for run in runs if run[1:] and is_known(run.lower())]
        # Nor are a few short words a sign of tags, unless they are in capitals.
        tags = tags if len(set(tags)) > 3 else [tag for tag in tags if tag.isupper()]
        if len(tags) > max(1, test["most_tags"] * len(runs)) and not all(map(str.isupper, runs)):
            return False
        has_words = len(words) >= test["least_with_letters"] * len(tokens)
        return bool(has_words and len(marked) <= test["most_marked"] * len(words))


def _spread(items: list[str], most: int) -> list[str]:
    """Runs from the start, middle and end, as even steps could fall in with a file's period."""
    run, middle = most // 3, len(items) // 2
    return items if len(items) <= most else items[:run] + items[middle:][:run] + items[-run:]
