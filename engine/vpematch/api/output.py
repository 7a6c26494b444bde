"""Writing the matches of a query, and tables about them, in any format."""

from __future__ import annotations

from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

from vpematch.api.query import SearchSet, ShardSearch
from vpematch.api.searched import QueryRun, Searched, batch_if_any, batch_of
from vpematch.report.batch import Presentation
from vpematch.report.formats import Writer, Written, tell_of_changes, writer_for

if TYPE_CHECKING:
    from os import PathLike


class WritableRun(QueryRun):
    """The part of `Results` that gives text, files and columns."""

    def __init__(self, corpus: Searched, query: SearchSet, title: str, named: bool = True) -> None:
        super().__init__(corpus, query)
        self.title, self._named = title, named
        self._columns: Sequence[str] = ()

    def _repr_html_(self) -> str:
        from vpematch.report.page import preview

        return preview(self.html(0, 20), len(self))

    def html(self, start: int, stop: int) -> str:
        """Part of the concordance, as list items.

        >>> Corpus.sample().search("MD").html(0, 2).count("<li>")
        2
        """
        from vpematch.report.concordance import HTML, render

        batches = (replace(batch, look=self._look()) for batch in self._slice(start, stop))
        return "".join(render(batch, HTML) for batch in batches)

    def table(self, *names: str) -> dict[str, list[Any]]:
        """The columns of the CSV output, or the named ones, as `pandas.DataFrame` takes them.

        >>> Corpus.sample().search("may|must").table("sentence", "text")
        {'sentence': [8, 14], 'text': ['must', 'may']}
        """
        from vpematch.report.flat import values

        table: dict[str, list[Any]] = {}
        for batch in self._batches or [self._nothing()]:
            for name, column in values(replace(batch, look=self._look()), names).items():
                table.setdefault(name, []).extend(column)
        return table

    def render(self, to: str = "text") -> str:
        """What the command would print.

        >>> Corpus.sample().search("MD < must").render("brackets")
        '(MD must)\\n'
        """
        return b"".join(part for part, _ in self.output(to)).decode()

    def output(self, to: str = "text", colour: bool = False) -> Generator[tuple[bytes, int]]:
        """The same a part at a time as it is found, with numbers that add up to the matches.

        >>> sum(count for part, count in Corpus.sample().search("VP < MD").output("csv"))
        16
        """
        writer, look = writer_for(to, bool(self._columns)), self._look(colour)
        # A text's matches may be known already, from the one search of its whole pipe.
        is_known = self._found is not None and self.corpus.is_one_text and not writer.is_raw
        stream = self.corpus.stream.quoting() if writer.quotes_input else None
        here = is_known or writer.in_turn
        is_of_words = to in ("text", "source") and not self._columns
        work: Any = batch_if_any if here else partial(_write, writer, look)
        with closing(self._map(work, shown=() if is_of_words else None, stream=stream)) as shards:
            if here:
                batches = filter(None, self._batches if is_known else shards)
                shards = writer.write_in_turn(replace(batch, look=look) for batch in batches)
            yield from writer.join(
                shards, lambda: replace(self._nothing(), look=look), self.corpus.tell
            )

    def render_table(
        self, rows: Sequence[dict[str, Any]], to: str = "text", columns: Sequence[str] = ()
    ) -> str:
        """Rows, such as those of `types()`, as the command prints them; or just some columns.

        >>> Corpus.sample().search("MD").render_table([{"word": "can", "count": 2}], "tsv")
        'word\\tcount\\ncan\\t2\\n'
        """
        names = list(columns or (rows[0] if rows else ()))
        if columns:
            rows = [{name: row[name] for name in names if name in row} for row in rows]
        text, changed = writer_for(to, is_table=True).table(self.title, names, list(rows))
        tell_of_changes(changed, self.corpus.tell)
        return text.decode()

    def save(self, path: str | PathLike[str], to: str = "jsonl") -> int:
        """Write the matches to a file in any of the command's formats, and give their number.

        >>> Corpus.sample().search("VP < MD").save("modals.csv", "csv")
        16
        """
        total = 0
        with self.writer(path, to) as write:
            for part, count in self.output(to):
                write(part)
                total += count
        return total

    @contextmanager
    def writer(self, path: str | PathLike[str], to: str) -> Iterator[Callable[[bytes], object]]:
        """Open a file for output in the format `to`. It is written whole or not at all.

        >>> with Corpus.sample().search("MD").writer("notes.txt", "text") as write:
        ...     _ = write(b"Modals")
        """
        from vpematch.files import Replaceable, refuse_inside, writing

        if writer_for(to).is_corpus:
            refuse_inside(path, self.corpus.stream.folders)
        # Even a pack that this search does not use is a day's work.
        over = Replaceable("earlier results", lambda old: old.suffix not in (".vpm", ".model"))
        with writing(path, self.inputs, over) as stream:
            yield stream.write

    def _look(self, colour: bool = False) -> Presentation:
        stream = self.corpus.stream
        among_files = len(stream.files) > 1
        return Presentation(self.title, self._named, colour, among_files, stream.ids, self._columns)


def _write(writer: Writer, look: Presentation, run: ShardSearch) -> Written:
    return writer.write(replace(batch_of(run), look=look))
