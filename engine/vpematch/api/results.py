"""The matches of a query, and the ways to narrow, count and explain them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache, partial, reduce
from itertools import pairwise
from typing import TYPE_CHECKING, Any, overload

from vpematch.api.output import WritableRun
from vpematch.api.query import Search, SearchSet, ShardSearch
from vpematch.api.searched import Searched
from vpematch.api.steps import Draw, Emit, Having, ShardPlace, place_of
from vpematch.api.values import Value, as_counted
from vpematch.arguments import path_text, string, whole_number
from vpematch.errors import PatternError, VpematchError
from vpematch.language.questions import read_fields
from vpematch.language.signatures import SPAN

if TYPE_CHECKING:
    from os import PathLike

    from vpematch.api.matches import Match
    from vpematch.api.per import PerTable
    from vpematch.api.why import Explanation
    from vpematch.language.program import Program
    from vpematch.learn.judge import Judge
    from vpematch.match.plan import PlanStep
    from vpematch.report.batch import Batch

BLOCK = 5_000
"""How many `Match` objects are made at a time."""


class Results(WritableRun):
    """A sequence of `Match`es in corpus order. Counting and writing make no object per match.

    >>> results = Corpus.sample().search("VP < MD")
    >>> len(results), results[0].text
    (16, "could n't lift it")
    """

    _ready: Callable[[], list[Match]] | None = None
    """For a text of a pipe: its matches, which are made for the whole batch. They serve once."""

    def __iter__(self) -> Iterator[Match]:
        ready, self._ready = self._ready, None
        if ready:
            yield from ready()
            return
        for start in range(0, len(self), BLOCK):
            yield from self[start : start + BLOCK]

    @overload
    def __getitem__(self, place: int) -> Match: ...
    @overload
    def __getitem__(self, place: slice) -> list[Match]: ...
    def __getitem__(self, place: int | slice) -> Match | list[Match]:
        from vpematch.api.matches import matches_of

        chosen = range(len(self))[place]
        if isinstance(chosen, int):
            return self[chosen : chosen + 1][0]
        if chosen.step != 1:
            return [self[number] for number in chosen]
        return [m for batch in self._slice(chosen.start, chosen.stop) for m in matches_of(batch)]

    def __repr__(self) -> str:
        return f"<{len(self):,} matches of {self.title}>"

    def count(self) -> int:
        """The number of matches.

        >>> Corpus.sample().search("VP < MD").count()
        16
        """
        return sum(self.counts().values())

    def counts(self) -> dict[str, int]:
        """How many matches each rule or pack has.

        >>> Corpus.sample().run("rule modal\\n match VP < MD").counts()
        {'modal': 16}
        """
        totals = dict.fromkeys(self.query.names, 0)
        known = ([len(found.rows) for found in batch.founds] for batch in self._found or ())
        for counts in self._map(ShardSearch.counts, shown=()) if self._found is None else known:
            for name, count in zip(self.query.names, counts, strict=True):
                totals[name] += count
        return totals

    def count_by(self, *expressions: str) -> dict[Any, int]:
        """A frequency table, commonest first. With several expressions, its keys are tuples.

        >>> Corpus.sample().search("may|must").count_by("word")
        {'may': 1, 'must': 1}
        """
        if not expressions:
            raise VpematchError('count_by needs something to count by, such as "word"')
        table: Counter[tuple[str, ...]] = Counter()
        values = [self.query.value(_expression(text)) for text in expressions]
        for part in self._map(partial(_tabulate, values), shown=values):
            table.update(part)
        ordered = sorted(table.items(), key=lambda row: (-row[1], row[0]))
        return {key if len(expressions) > 1 else key[0]: count for key, count in ordered}

    def having(self, expression: str, value: str | float | None) -> Results:
        """The matches behind one row of `count_by(expression)`.

        >>> Corpus.sample().search("VP < MD=modal").having("modal.word", "must")[0].text
        'must stay in the cabin'
        """
        step = Having(self.query.value(_expression(expression)), as_counted(value))
        return self._of(self.query.then(step), f", where {expression} is {value}")

    def where(self, *conditions: str) -> Results:
        """The matches that meet all the conditions, which can name their captures and fields.

        >>> Corpus.sample().search("VP < MD=modal").where('modal.word == "may"')[0].text
        'may lick the spoon if you want to'
        """
        query = reduce(SearchSet.where, map(_expression, conditions), self.query)
        return self._of(query, "".join(f", where {condition}" for condition in conditions))

    def emit(self, *fields: str) -> Results:
        """The same matches with further fields, each written as after `emit` in a rule.

        >>> Corpus.sample().search("VP < MD=modal").emit("first = modal.word")[0].first
        'could'
        """
        query = self.query
        for name, value in (field for text in fields for field in read_fields(_expression(text))):
            query = query.emitting(name, value)
        return self._of(query)

    def columns(self, *names: str) -> Results:
        """The same matches, for which `table` and the outputs give just these columns.

        A name that is no column is taken for an expression.

        >>> Corpus.sample().search("MD < may").columns("text", "next.width").render("csv")
        'text,next.width\\n"may",7\\n'
        """
        from vpematch.report.flat import column_names

        chosen = list(dict.fromkeys(string("a column's name", name).strip() for name in names))
        known = column_names(replace(self._nothing(), look=self._look()._replace(columns=())))
        results = self._of(self.query)
        for name in (name for name in chosen if name not in known):
            try:
                value = results.query.value(name)
            except PatternError as error:
                problem = f"there is no column {name}; there are {', '.join(known)}"
                raise VpematchError(
                    f"{problem}\nNor can it be one as an expression: {error}"
                ) from None
            if any(typed and typed[1] == SPAN for typed in value.typed):
                raise VpematchError(f"{name} has several columns; name one, such as {name}.text")
            results.query = results.query.then(Emit(value, name))
        results._columns = chosen
        return results

    def random(self, size: int, seed: int = 0) -> Results:
        """So many of the matches, each as likely as any other, in corpus order.

        It counts the matches at once. The same corpus, search and seed give the same sample.

        >>> len(Corpus.sample().search("NP").random(5))
        5
        """
        size, seed = whole_number("a sample's size", size), whole_number("seed", seed, least=0)
        counts = list(self._map(_placed_count, shown=(), is_trial=True))
        if (total := sum(count for _, count in counts)) < size and total:
            self.corpus.tell(f"{size:,} matches were asked for, and there are only {total:,}")
        return self._of(self.query.then(Draw.of(counts, size, seed)), f", {size:,} at random")

    def per(self, *expressions: str) -> PerTable:
        """A row for each file, document or other value that sentences have, zeros included.

        Each has `sentences`, `words`, each rule's count and any measures. The list of rows also
        has the attributes `columns`, `total` and `matches`.

        >>> Corpus.sample().search("must").per("file")[0]
        {'file': 'sample/harbour.mrg', 'sentences': ..., 'words': ..., 'pattern': 1}
        """
        from vpematch.api.per import per_table, sentence_key, shard_parts

        names = list(dict.fromkeys(map(_expression, expressions)))
        keys = [sentence_key(self.query, name) for name in names]
        parts = self._map(partial(shard_parts, keys), shown=keys)
        return per_table(self.query.owners, names, parts)

    def candidates(self) -> Results:
        """The packs' candidates, each with the field `accepted`. Of rivals, only the best.

        >>> sorted(Corpus.sample().run("vpe").candidates().count_by("accepted"))
        ['false', 'true']
        """
        self._need_pack()
        self._need_all("candidates")
        return self._of(self.query._replace(rejected=True))

    def why(self, sentence: int, file: str | PathLike[str] | None = None) -> list[Explanation]:
        """Every candidate in the sentences with this number, with the grounds for its score.

        >>> [(site.text, site.accepted) for site in Corpus.sample().run("vpe").why(1, "kitchen")]
        [('does', True)]
        """
        from vpematch.api.why import explain
        from vpematch.learn.documents import FileNames

        self._need_pack()
        self._need_all("--why")
        sentence = whole_number("sentence", sentence)
        file = None if file is None else path_text("a file", file)
        files = None if file is None else FileNames(self.corpus.stream.files).find(file)
        if files == []:
            raise VpematchError(f"the corpus has no file called {file!r}")
        parts = [part for part in self._map(partial(explain, sentence, files)) if part is not None]
        if not parts:
            raise VpematchError(f"{file or 'the corpus'} has no sentence {sentence}")
        return [explanation for part in parts for explanation in part]

    def types(self) -> list[dict[str, Any]]:
        """One row for each type, from the packs that group their matches.

        >>> rows = Corpus.sample().run("vpc").having("verb.lemma", "look").types()
        >>> [(row["verb"], row["particle"]) for row in rows]
        [('look', 'up')]
        """
        from vpematch.api.why import shard_tokens
        from vpematch.learn.lexicon import find_types, for_tokens

        self._need_all("--types")
        rows, searches = [], list(self.query.searches)
        for place, pack, stage in self._type_stages():
            tallies = pack.tally(self.corpus.stream, types=True, view=self.query.view)
            searches[place] = Search(pack.program, (), for_tokens(pack, stage), tallies)
            parts = self._map(
                partial(shard_tokens, place, self._cited), self.query._replace(searches=searches)
            )
            rows += find_types(pack, stage, list(parts))
        return rows

    @property
    def type_columns(self) -> list[str]:
        """The keys of the rows of `types()`, even if there are none.

        >>> Corpus.sample().run("vpc").type_columns[:2]
        ['verb', 'particle']
        """
        from vpematch.learn.lexicon import type_names

        own = [name for _, _, stage in self._type_stages() for name in type_names(stage)]
        return list(dict.fromkeys([*own, *self._cited]))

    def plan(self) -> list[PlanStep]:
        """Run the query, and give each rule's steps with their sizes and times.

        >>> "keep < MD" in [step.step for step in Corpus.sample().search("VP < MD").plan()]
        True
        """
        from vpematch.report.plans import merged

        explained = self._map(_plans, self.query._replace(explain=True))
        return merged(step for steps in explained for step in steps)

    @property
    def captures(self) -> list[str]:
        """The names that the pattern or the rules give to nodes."""
        return self.query.captures

    def split(self, parts: Sequence[Searched]) -> Iterator[Results]:
        """For a corpus of one shard, whose files are `parts`: their results, from one search."""
        whole = self._batches[0] if self._batches else None
        bounds = _file_bounds(whole) if whole else [0] * (len(parts) + 1)
        matches = cache(lambda: self[:])
        for part, (start, stop) in zip(parts, pairwise(bounds), strict=True):
            own = self._of(self.query)
            own.corpus, own._plain = part, None
            own._found = [whole.slice(start, stop)] if whole and start < stop else []
            own._ready = partial(_between, matches, start, stop)
            yield own

    @property
    def _cited(self) -> list[str]:
        """What a type's row says of its example."""
        return [*sorted(self.corpus.stream.ids), *self.query.emitted]

    def _of(self, query: SearchSet, remark: str = "") -> Results:
        results = Results(self.corpus, query, self.title + remark, self._named)
        results._columns = self._columns
        if (query.owners, query.rejected) == (self.query.owners, self.query.rejected):
            results._plain = self if self._plain is None else self._plain
        return results

    def _need_all(self, what: str) -> None:
        if any(isinstance(step, Draw) for step in self.query.steps):
            raise VpematchError(f"{what} needs all the candidates, and not a random sample")

    def _type_stages(self) -> list[tuple[int, Judge, Program]]:
        packs = enumerate(search.pack for search in self.query.searches)
        if stages := [(n, pack, pack.type_stage) for n, pack in packs if pack and pack.type_stage]:
            return stages
        raise VpematchError("types need a pack that groups its matches, such as vpc")

    def _need_pack(self) -> None:
        if not any(search.pack for search in self.query.searches):
            raise VpematchError(
                f"{self.title}: only a pack with a `candidates` line has candidates"
            )


def _expression(text: object) -> str:
    return string("an expression", text)


def _between(matches: Callable[[], list[Match]], start: int, stop: int) -> list[Match]:
    return matches()[start:stop] if start < stop else []


def _placed_count(run: ShardSearch) -> tuple[ShardPlace, int]:
    return place_of(run.shard), sum(run.counts())


def _file_bounds(batch: Batch) -> list[int]:
    """How many matches come before each file, and then the number of all."""
    starts = batch.shard.file_start
    trees = (found.rows.shard.tree_of.take(found.rows.nodes) for found in batch.founds)
    return list(sum((own.searchsorted(starts) for own in trees), 0 * starts).tolist())


def _tabulate(values: Sequence[Value], run: ShardSearch) -> Counter[tuple[str, ...]]:
    table: Counter[tuple[str, ...]] = Counter()
    for columns in run.values(values):
        table.update(zip(*(column.tolist() for column in columns), strict=True))
    return table


def _plans(run: ShardSearch) -> list[PlanStep]:
    run.founds()
    matchers = dict.fromkeys(matcher for _, matcher in run.matchers)
    return [step for matcher in matchers for step in matcher.plan]
