"""The conventions of a family of treebanks, from grammars/treebanks.txt or a user's own table."""

import os
import re
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from vpematch.arrays import Mask
from vpematch.corpus.categories import basic_category, is_regex
from vpematch.corpus.strings import Strings
from vpematch.corpus.tables import head_rules, head_searches
from vpematch.errors import InputError
from vpematch.files import read_text
from vpematch.resources import GRAMMARS

DEFAULT = "penn"
DIRECTIONS = ("left", "right", "any")
Names = tuple[str, ...]
"""Each is a basic category or a `/regex/`."""
Entries = tuple[tuple[str, Names], ...]
"""From the lines that name something before their colon."""


class Conventions(NamedTuple):
    """Each field is a key of the table, as grammars/treebanks.txt describes it."""

    with_: Names = ()
    without: Names = ()
    shows: Names = ()
    apart: Names = ()
    empty: Names = ()
    overt: Entries = ()
    lemma: Names = ()
    unlemmatised: Names = ()
    spelling: Entries = ()
    id: Names = ()
    metadata: Names = ()
    fields: Entries = ()
    punctuation: Names = ()
    conjunctions: Names = ()
    empty_heads: bool = True
    head: Entries = ()

    def head_rules(self) -> dict[str, list[list[str]]]:
        """In the order in which they are tried on a parent, but for `*`, which comes last."""
        rules: dict[str, list[list[str]]] = {}
        for parent, searches in self.head:
            rules.setdefault(parent, head_searches(" ".join(searches)))
        return rules | {parent: own for parent, own in head_rules().items() if parent not in rules}


KEYS = {field.strip("_").replace("_", "-"): field for field in Conventions._fields}
WITH_NAMES = ("overt", "spelling", "fields", "head")
OF_REGEXES = ("shows", "lemma")
"""The lines of these and of WITH_NAMES add to what a table inherits. Others replace it."""


@cache
def bundled() -> dict[str, Conventions]:
    path, tables = GRAMMARS / "treebanks.txt", dict[str, Conventions]()
    _, *parts = re.split(r"(?m)^\[(.*)\]$", path.read_text("utf-8"))
    for name, text in zip(parts[::2], parts[1::2], strict=True):
        tables[name] = _parsed(text, name, tables, is_trusted=True)
    return tables


@cache
def conventions(table: str = DEFAULT) -> Conventions:
    """`table` is a bundled name, or the text of a user's table."""
    return bundled().get(table) or _parsed(table, "", bundled())


def chosen_table(choice: str | os.PathLike[str] | None) -> str | None:
    """What `conventions` takes, for a bundled name or the path of a table, which is checked."""
    if choice is None or (isinstance(choice, str) and choice in bundled()):
        return choice
    if not isinstance(choice, str | os.PathLike):
        raise InputError(f"conventions are a name or a file's path, not {type(choice).__name__}")
    hint = f"; the bundled tables are {', '.join(bundled())}"
    text = read_text(Path(choice), refusal=lambda why, line: InputError(why + hint * (not line)))
    text += "\n"
    if "\0" in text:
        raise InputError(f"{choice}:1: not UTF-8 text")
    _parsed(text, os.fspath(choice), bundled())
    return text


def families(tables: Strings) -> Iterator[tuple[Conventions, Mask]]:
    """The conventions in a column of `SentenceTable.conventions`, each with its rows."""
    for code, table in enumerate([DEFAULT, *tables.vocabulary], -1):
        if (rows := tables.codes == code).any():
            yield conventions(table), rows


def _parsed(
    text: str, file: str, known: dict[str, Conventions], is_trusted: bool = False
) -> Conventions:
    """Checking compiles every regex, which would slow each start if it were done for our own."""
    base, own = known.get(DEFAULT, Conventions()), dict[str, Any]()
    for number, line in enumerate(text.split("\n"), 1):
        if not line.strip() or line.lstrip().startswith("#"):
            continue
        try:
            key, names, values = _split(line)
            if not is_trusted:
                _check(key, names, values)
            if key == "like":
                base = known[_one_of(values, known)]
            elif key in (*WITH_NAMES, *OF_REGEXES):
                added = tuple((name, values) for name in names) or values
                own[key] = own.get(key, ()) + added
            elif KEYS[key] in own:
                raise ValueError(f"there is already a line for `{key}`")
            elif key == "empty-heads":
                own[KEYS[key]] = _one_of(values, ("yes", "no")) == "yes"
            else:
                own[KEYS[key]] = values
        except ValueError as error:
            raise InputError(f"{file}:{number}: {error}") from None
    for key in own.keys() & {*WITH_NAMES, *OF_REGEXES}:
        own[key] += getattr(base, key)
    return base._replace(**own)


def _split(line: str) -> tuple[str, Names, Names]:
    """A line's key, and what stands before and after its colon."""
    if not (found := re.fullmatch(r"\s*([\w-]+)((?:\s+\S+)*?)\s*:(\s.*)?", line)):
        raise ValueError("a line is a key, a colon and a space, and then the values")
    return found[1], tuple(found[2].split()), tuple((found[3] or "").split())


def _check(key: str, names: Names, values: Names) -> None:
    _one_of((key,), ["like", *KEYS])
    if bool(names) != (key in WITH_NAMES):
        raise ValueError(f"`{key}` takes {'no' if names else 'some'} names before its colon")
    if key in OF_REGEXES and not (values and all(map(is_regex, values))):
        raise ValueError(f"`{key}` takes regexes between slashes, with \\s for a space")
    labels = {"spelling": (), "like": (), "fields": names}.get(key, (*names, *values))
    for name in labels:
        _check_name(name, ("word", "lemma") if key == "lemma" else ())
    if key == "spelling" and len(values) > 1:
        raise ValueError("`spelling` takes one replacement")
    for search in head_searches(" ".join(values)) if key == "head" else ():
        _one_of(tuple(search[:1]), DIRECTIONS)
    if key == "head" and len(values) > 80:  # Ranks are kept in a byte.
        raise ValueError("a head rule has at most 80 parts")


def _check_name(name: str, groups: Names) -> None:
    if name.startswith("/") != name.endswith("/"):
        raise ValueError(f"{name} is not a whole /regex/; write \\s for a space")
    if not is_regex(name) and basic_category(name) != name:
        raise ValueError(f"{name} is more than a basic category; write /^{name}/")
    try:
        named = re.compile(name[1:-1]).groupindex if is_regex(name) else {}
    except (re.error, OverflowError, RecursionError) as error:
        raise ValueError(f"{name} is no regex: {error}") from None
    for group in groups:
        if group not in named:
            raise ValueError(f"{name} needs a group (?P<{group}>...)")


def _one_of(values: Names, choices: Iterable[str]) -> str:
    if len(values) != 1 or values[0] not in choices:
        raise ValueError(f"{' '.join(values)!r} is not one of {', '.join(choices)}")
    return values[0]
