"""Counts for each file, document or other part of a corpus, beside the size of that part."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from math import isfinite
from typing import Any, TypeAlias

import numpy as np

from vpematch.api.query import SearchSet, ShardSearch
from vpematch.api.values import Owner, Value
from vpematch.arrays import NONE, Floats, Ints, marks, number_rows, offsets
from vpematch.corpus.build import no_trees, with_empty_trees
from vpematch.corpus.labels import constant, overlay
from vpematch.corpus.schema import WordTable
from vpematch.corpus.shard import Shard
from vpematch.corpus.strings import Strings
from vpematch.errors import PatternError
from vpematch.language.expressions import Call, Constant, Expression, Name
from vpematch.language.patterns import Query
from vpematch.language.questions import MatchScope
from vpematch.language.signatures import SIZES
from vpematch.language.term import Term
from vpematch.language.typecheck import Typed
from vpematch.match.columns import as_text
from vpematch.match.matcher import Matcher
from vpematch.match.rows import Rows
from vpematch.report.text_columns import plain_number

Parts: TypeAlias = "dict[tuple[str, ...], Ints]"
"""For each key: its sentences, its words, and the matches of each rule or pack."""
OF_SENTENCES = ("file", "document", "sentence_id", "sentence", "meta", "root")
THIS = Name("this")


class PerTable(list[dict[str, Any]]):
    """The rows of `--per`. `total` is a row of the same kind for the whole corpus."""

    columns: list[str]
    total: dict[str, Any]
    matches: int


def sentence_key(query: SearchSet, text: str) -> Value:
    """A sentence without a match needs a value too, so nothing about a match will do."""

    def checked(question: MatchScope) -> Typed:
        # A field that is constant, as `rule` is, tells one rule's matches from another's.
        fields = question.fields.items()
        own = {name: (THIS, kind) for name, (value, kind) in fields if isinstance(value, Constant)}
        question = question._replace(fields={**question.fields, **own})
        key, kind = question.column(text)
        if not _is_of_sentence(key := question.written_out(key)):
            raise PatternError(
                "--per takes something that every sentence has, such as file, document, meta.NAME "
                f"or root.width; `{text}` is about a match, which --count-by can count by"
            )
        return key, kind

    return Value(text, query.questions, checked)


def _is_of_sentence(term: Term) -> bool:
    match term:
        case Call(function=function, arguments=(node, *_)) if function in OF_SENTENCES:
            return node == THIS or _is_of_sentence(node)
        case Call(function="fires", arguments=(node, Query(given=given))):
            return not given and _is_of_sentence(node)
    return not isinstance(term, Name | Query) and all(map(_is_of_sentence, term.parts))


def shard_parts(keys: Sequence[Value], run: ShardSearch) -> Parts:
    shard = run.shard
    sizes = [np.diff(shard.tree_start) > 0, np.diff(shard.tree_word_start)]
    trees = (found.rows.shard.tree_of.take(found.rows.nodes) for found in run.counted(keys))
    figures = np.stack(
        [*sizes, *(np.bincount(own, minlength=shard.tree_count) for own in trees)], 1
    )
    if shard.first_sentence == 1 and (is_empty := np.diff(shard.file_start) == 0).any():
        # A file without sentences gets its row through one that counts for nothing.
        file_start = offsets(np.diff(shard.file_start).clip(1))
        is_real = ~marks(file_start[:-1][is_empty], file_start[-1])[:-1]
        figures = np.insert(figures, shard.file_start[:-1][is_empty], 0, axis=0)
        shard = with_empty_trees(shard, is_real, file_start)
    own = np.arange(shard.lead, shard.tree_count)
    columns = [_values(key.expressions[0], shard, run).take(own) for key in keys]
    firsts, groups = number_rows([own * 0, *(column.codes for column in columns)])
    sums = np.zeros((len(firsts), figures.shape[1]), np.int64)
    np.add.at(sums, groups, figures[shard.lead :])
    order = firsts.argsort()
    values = [column.take(firsts.take(order)).tolist() for column in columns]
    return dict(zip(zip(*values, strict=True) if keys else [()], sums[order], strict=False))


def _values(key: Expression, shard: Shard, run: ShardSearch) -> Strings:
    """For each tree. One without nodes, such as an empty record, has a value too."""

    def at_roots(matcher: Matcher, trees: Ints) -> Strings:
        rows = Rows(matcher.shard, matcher.shard.tree_start.take(trees))
        return as_text(matcher.evaluate(key, rows, shown=True), matcher.shard)

    count = shard.tree_count
    bounds = np.arange(count + 1, dtype=np.int32)
    stubs = replace(
        shard,
        label=constant("-NONE-", count),
        parent=np.full(count, NONE, np.int32),
        end=bounds[1:],
        tree_start=bounds,
        word_table=WordTable(),
    )
    values = at_roots(Matcher(stubs), bounds[:-1])
    if not any(isinstance(term, Call) and term.function == "root" for term in key.walk()):
        return values
    matcher = run.matchers[0][1]
    rooted = np.flatnonzero(np.diff(matcher.shard.tree_start))
    return overlay(values, np.flatnonzero(np.diff(shard.tree_start)), at_roots(matcher, rooted))


def per_table(owners: Sequence[Owner], keys: Sequence[str], shards: Iterable[Parts]) -> PerTable:
    """Its rows are in the order in which their values first occur."""
    parts: Parts = {}
    for own in shards:
        parts |= {key: parts.get(key, 0) + figures for key, figures in own.items()}
    parts = {key: figures for key, figures in parts.items() if figures.any() or any(key)}
    grid = np.array([*parts.values()], np.int64).reshape(-1, len(SIZES) + len(owners))
    figures = _figures(owners, np.vstack([grid, grid.sum(axis=0)]).T)
    names = [_unused(key, figures) for key in keys]
    # The empty key stands for a missing value.
    values = [[own or None for own in key] for key in [*parts, [""] * len(keys)]]
    table = PerTable(
        dict(zip([*names, *figures], [*key, *row], strict=True))
        for key, row in zip(values, zip(*figures.values(), strict=True), strict=True)
    )
    table.columns, table.total = [*names, *figures], table.pop()
    table.matches = int(grid[:, len(SIZES) :].sum())
    return table


def _figures(owners: Sequence[Owner], columns: Ints) -> dict[str, list[Any]]:
    """The sizes, counts and measures. A name that two files use gets the file's in front."""
    sizes, counts = dict(zip(SIZES, columns, strict=False)), columns[len(SIZES) :]
    named = [(own.program, own.name, n.tolist()) for own, n in zip(owners, counts, strict=True)]
    for program in dict.fromkeys(owner.program for owner in owners):
        # A rule that two files import is counted under the first.
        pairs = sorted(zip(owners, counts, strict=True), key=lambda own: own[0].program is program)
        known = {**sizes, **{owner.name: count for owner, count in pairs}}
        if pairs[-1][0].rule is None:
            known["count"] = pairs[-1][1]
        for name, measure in program.measures.items():
            if {term.name for term in measure.walk() if isinstance(term, Name)} <= known.keys():
                values = _measured(measure, known, columns.shape[1]).tolist()
                own = [plain_number(value) if isfinite(value) else None for value in values]
                named += [(program, name, own)] * all(old[1:] != (name, own) for old in named)
    uses = Counter(name for _, name, _ in named)
    figures = {
        f"{program.name}.{name}" if uses[name] > 1 else name: own for program, name, own in named
    }
    return {_unused(name, figures): own.tolist() for name, own in sizes.items()} | figures


def _measured(measure: Expression, known: Mapping[str, Ints], size: int) -> Floats:
    shard, values = no_trees(), {name: own.astype(float) for name, own in known.items()}
    return np.asarray(Matcher(shard).evaluate(measure, Rows(shard, np.full(size, NONE)), values))


def _unused(name: str, users: Mapping[str, Any]) -> str:
    """The user's name wins."""
    return f"corpus_{name}" if name in users else name
