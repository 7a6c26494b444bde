"""The table of output formats. A format's code is imported only when it is used."""

from __future__ import annotations

from collections.abc import Callable, Generator, Iterable
from importlib import import_module
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

from vpematch.errors import VpematchError
from vpematch.escapes import counted, encoded

if TYPE_CHECKING:
    from vpematch.report.batch import Batch

SLICE = 50_000
Render: TypeAlias = "Callable[[Batch], str | tuple[str, int]]"
"""A format that may change cells also says how many it has changed."""


class Written(NamedTuple):
    """One shard's matches in some format."""

    opening: bytes
    parts: list[bytes]
    matches: int
    changed: int = 0
    """How many cells are not as they were, so that a spreadsheet takes them for text."""


class Writer(NamedTuple):
    """The first four name functions of this package, from a `Batch` or a `Summary` to text."""

    matches: str
    opening: str | None = None
    closing: str | None = None
    summary: str | None = None
    mender: str | None = None
    """A class, of which one instance sees all the parts in order and may change them."""
    by_sentence: bool = False
    """It needs all of a sentence's matches at once."""
    in_turn: bool = False
    """It needs `Batch.earlier`, so shards cannot be written side by side."""
    is_corpus: bool = False
    """Saved in the corpus's folder, it would be read as part of the corpus."""
    is_raw: bool = False
    """It gives the input's own bytes back, which suits a file but not a terminal."""
    quotes_input: bool = False
    """It needs the input's own text, and `matches` is a class whose instance sees all batches."""

    def mending(self) -> Callable[[bytes], bytes]:
        return _named(self.mender)() if self.mender else bytes

    def write(self, batch: Batch, render: Render | None = None) -> Written:
        """A slice at a time, since making lines takes far more room than they fill."""
        is_whole = len(batch) <= SLICE or self.by_sentence
        slices = (batch.slice(top, top + SLICE) for top in range(0, len(batch), SLICE))
        render = render or _named(self.matches)
        parts, changed = zip(
            *map(_counted, map(render, [batch] if is_whole else slices)), strict=True
        )
        return Written(written(self.opening, batch), list(parts), len(batch), sum(changed))

    def table(self, title: str, names: list[str], rows: list[dict[str, Any]]) -> tuple[bytes, int]:
        """With the number of cells that were changed."""
        from vpematch.report.tables import Summary

        assert self.summary
        return _counted(_named(self.summary)(Summary(title, list(dict.fromkeys(names)), rows)))

    def write_in_turn(self, batches: Iterable[Batch]) -> Generator[Written]:
        earlier, render = 0, _named(self.matches)() if self.quotes_input else None
        for batch in batches:
            yield self.write(batch.after(earlier), render)
            earlier += len(batch)

    def join(
        self, shards: Iterable[Written], nothing: Callable[[], Batch], tell: Callable[[str], None]
    ) -> Generator[tuple[bytes, int]]:
        """The whole output. `nothing` has no matches, but knows the fields that they would have."""
        total, changed, is_open, mend = 0, 0, False, self.mending()
        for opening, parts, count, cells in shards:
            yield b"" if is_open else opening, count
            yield from ((mend(part), 0) for part in parts)
            total, changed, is_open = total + count, changed + cells, True
        if self.opening and not is_open:
            yield written(self.opening, nothing()), 0
        if self.closing:
            yield written(self.closing, nothing().after(total)), 0
        tell_of_changes(changed, tell)


WRITERS = {
    "text": Writer("concordance.render", summary="tables.text"),
    "jsonl": Writer("jsonl.render", summary="tables.jsonl"),
    "csv": Writer("csv.render", "csv.header", summary="tables.csv"),
    "tsv": Writer("csv.tsv", "csv.tsv_header", summary="tables.tsv", is_raw=True),
    "trees": Writer("trees.outlines", by_sentence=True, is_corpus=True),
    "brackets": Writer("trees.brackets", is_corpus=True),
    "conllu": Writer(
        "conllu.render", mender="conllu.UniqueIds", by_sentence=True, is_corpus=True, is_raw=True
    ),
    "cupt": Writer(
        "cupt.render",
        "cupt.header",
        mender="conllu.UniqueIds",
        by_sentence=True,
        is_corpus=True,
        is_raw=True,
    ),
    "iob": Writer("iob.render", by_sentence=True, is_corpus=True, is_raw=True),
    "source": Writer(
        "source.SubCorpus",
        by_sentence=True,
        in_turn=True,
        is_corpus=True,
        is_raw=True,
        quotes_input=True,
    ),
    "resolved": Writer("resolved.render", by_sentence=True, is_corpus=True, is_raw=True),
    "html": Writer("page.matches", "page.opening", "page.closing", "tables.html", in_turn=True),
}


FOR_COLUMNS = {
    **{name: WRITERS[name] for name in ("csv", "tsv")},
    "text": Writer("flat.text", summary="tables.text"),
    "jsonl": Writer("jsonl.flat", summary="tables.jsonl"),
    "html": Writer("flat.html", "page.table_opening", "page.table_closing", "tables.html"),
}
"""The formats of a table, for summaries and for columns that the user has chosen."""


def writer_for(name: str, is_table: bool = False) -> Writer:
    if name not in WRITERS:
        raise VpematchError(f"there is no output format called {name!r}; use {', '.join(WRITERS)}")
    if is_table and name not in FOR_COLUMNS:
        raise VpematchError(f"a table cannot be written as {name}; use {', '.join(FOR_COLUMNS)}")
    return (FOR_COLUMNS if is_table else WRITERS)[name]


def tell_of_changes(cells: int, tell: Callable[[str], None]) -> None:
    if cells:
        tell(
            f"{counted(cells, 'cell')} changed to keep the CSV safe for spreadsheets, by an "
            "apostrophe in front or a control character spelt out; --to tsv changes none"
        )


def written(function: str | None, what: Any) -> bytes:
    return encoded(_named(function)(what)) if function else b""


def _counted(text: str | tuple[str, int]) -> tuple[bytes, int]:
    return (encoded(text), 0) if isinstance(text, str) else (encoded(text[0]), text[1])


def _named(name: str) -> Any:
    module, member = name.split(".")
    return getattr(import_module(f"vpematch.report.{module}"), member)
