"""The table of output formats. A format's code is imported only when it is used."""

from __future__ import annotations

from collections.abc import Callable, Generator, Iterable
from importlib import import_module
from typing import TYPE_CHECKING, Any, NamedTuple

from vpematch.errors import VpematchError
from vpematch.escapes import encoded

if TYPE_CHECKING:
    from vpematch.report.batch import Batch

SLICE = 50_000


class Written(NamedTuple):
    """One shard's matches in some format."""

    opening: bytes
    parts: list[bytes]
    matches: int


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

    def mending(self) -> Callable[[bytes], bytes]:
        return _named(self.mender)() if self.mender else bytes

    def write(self, batch: Batch) -> Written:
        """A slice at a time, since making lines takes far more room than they fill."""
        is_whole = len(batch) <= SLICE or self.by_sentence
        slices = (batch.slice(top, top + SLICE) for top in range(0, len(batch), SLICE))
        parts = [written(self.matches, part) for part in ([batch] if is_whole else slices)]
        return Written(written(self.opening, batch), parts, len(batch))

    def table(self, title: str, names: list[str], rows: list[dict[str, Any]]) -> bytes:
        from vpematch.report.tables import Summary

        return written(self.summary, Summary(title, list(dict.fromkeys(names)), rows))

    def write_in_turn(self, batches: Iterable[Batch]) -> Generator[Written]:
        earlier = 0
        for batch in batches:
            yield self.write(batch.after(earlier))
            earlier += len(batch)

    def join(
        self, shards: Iterable[Written], nothing: Callable[[], Batch]
    ) -> Generator[tuple[bytes, int]]:
        """The whole output. `nothing` has no matches, but knows the fields that they would have."""
        total, is_open, mend = 0, False, self.mending()
        for opening, parts, count in shards:
            yield b"" if is_open else opening, count
            yield from ((mend(part), 0) for part in parts)
            total, is_open = total + count, True
        if self.opening and not is_open:
            yield written(self.opening, nothing()), 0
        if self.closing:
            yield written(self.closing, nothing().after(total)), 0


WRITERS = {
    "text": Writer("concordance.render", summary="tables.text"),
    "jsonl": Writer("jsonl.render", summary="tables.jsonl"),
    "csv": Writer("csv.render", "csv.header", summary="tables.csv"),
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
    "html": Writer("page.matches", "page.opening", "page.closing", "tables.html", in_turn=True),
}


def writer_for(name: str) -> Writer:
    if name not in WRITERS:
        raise VpematchError(f"there is no output format called {name!r}; use {', '.join(WRITERS)}")
    return WRITERS[name]


def written(function: str | None, what: Any) -> bytes:
    return encoded(_named(function)(what)) if function else b""


def _named(name: str) -> Any:
    module, member = name.split(".")
    return getattr(import_module(f"vpematch.report.{module}"), member)
