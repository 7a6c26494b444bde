"""One shard's examples: its candidates at each stage, with what the gold says of them."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import NamedTuple

import numpy as np

from vpematch.arrays import NONE, Floats, Ints, run_starts
from vpematch.corpus.metadata import document_numbers, ids
from vpematch.corpus.strings import Strings
from vpematch.language.expressions import Constant
from vpematch.language.program import Program
from vpematch.learn.agreement import agreement, denials, gold_columns
from vpematch.learn.examples import Examples, Sites
from vpematch.learn.extents import extents
from vpematch.learn.gold import Entry, Which
from vpematch.learn.judge import Judge, Judged, evaluated
from vpematch.learn.matrix import stage_columns, stage_verdict
from vpematch.learn.placing import (
    FileLabels,
    Placed,
    labelled_trees,
    place_entries,
    place_expressions,
    positions,
    share_out,
)
from vpematch.learn.stages import candidate_rule, stage_key
from vpematch.learn.tables import best_rivals, sentence_texts
from vpematch.match.columns import as_text, taken
from vpematch.match.covered import covered_words
from vpematch.match.matcher import Matcher
from vpematch.match.rows import Column, Rows, Values

UNLISTED = Entry("", {"label": "no"})
SEVERAL = (
    "`yes` rows that fit several candidates at their word, of which the first was taken "
    "(a column `end` or `node_label` says which is meant), in"
)
ELSEWHERE = (
    "rows taken for a candidate that does not stop at their `end` "
    "(with a column `node_label` they would not be), in"
)


class Site(NamedTuple):
    tree: int
    token: int
    entry: Entry
    node: int = NONE


@dataclass(frozen=True)
class Labeller:
    pack: Judge
    labels: Mapping[str, FileLabels]
    documents: Mapping[str, str]
    """Both are by file."""
    matcher: Matcher
    corpus: int
    notes: Counter[str]
    only: str | None = None
    """A field without which the first stage's candidates count as rejected."""

    def stages(self) -> Iterator[tuple[str, Examples]]:
        program = self.pack.program
        rows = self.matcher.find(candidate_rule(program), "distinct")
        placed = place_entries(self.labels, self.matcher.shard)
        placed += place_expressions(self.labels, rows, self.notes)
        placed.sort(key=lambda place: place[:2])
        rows, listed = self._labelled_rows(rows, placed)
        site = np.cumsum(run_starts(rows.nodes)) - 1
        judged = self.pack.judge_rows(program, self.matcher, rows, site)
        hits = np.flatnonzero(listed >= 0)
        target = np.zeros(len(rows))
        target[hits] = self._credit(judged, hits, [Site(*placed[at]) for at in listed.take(hits)])
        if any(place.entry.expressions for place in placed):
            wanted = (placed[at].entry.expressions for at in listed.take(hits))
            pairs = zip(covered_words(rows.take(hits)), wanted, strict=True)
            target[hits] *= [sets is None or words in sets for words, sets in pairs]
        # Of nodes that start at one word, only one can be what its gold row means.
        owners = hits.take(best_rivals(listed.take(hits), target.take(hits)))
        passed_over = ~np.isin(site, site.take(owners))
        for at in np.unique(listed[passed_over & (target > 0)]).tolist():
            self._note(SEVERAL, placed[at].entry)
        target[passed_over] = 0
        places = _places(rows, placed, dict(zip(listed[owners], site[owners], strict=True)))
        first = self._examples(judged, site, places, target)
        yield stage_key(program, program), self._narrowed(first, judged)
        if (stage := self.pack.type_stage) and stage.gold:
            tokens = self._tokens(stage, judged)
            yield stage_key(stage, program), self._examples(tokens, site, places, target)
        right = owners[target.take(owners) > 0]
        yield from self._later_stages(judged, right, [places[at] for at in site.take(right)])

    def _narrowed(self, examples: Examples, judged: Judged) -> Examples:
        """With every site rejected whose best rival lacks the field `only`."""
        if self.only is None:
            return examples
        judged = replace(judged, accepted=np.ones(len(judged.rows), bool))

        def narrowed(values: Floats) -> Floats:
            best = best_rivals(examples.site, values)
            field = self.pack.fields(self.matcher, judged, best)[str(self.only)].shown
            texts = as_text(field, judged.rows.shard).tolist()
            lacking = best[[text in (None, "", "false", "0") for text in texts]]
            return np.where(np.isin(examples.site, examples.site.take(lacking)), 0, values)

        score = narrowed(examples.score) if examples.has_scores else examples.score
        return replace(examples, verdict=narrowed(examples.verdict), score=score)

    def _labelled_rows(self, rows: Rows, placed: Sequence[Placed]) -> tuple[Rows, Ints]:
        """The candidates of which the gold says yes or no, and the place of each `yes`."""
        listed = self._listed(rows, placed)
        labels = np.array([*(place.entry.label for place in placed), ""]).take(listed)
        covered = labelled_trees(self.labels, self.matcher.shard)
        trees = rows.shard.tree_of.take(rows.nodes)
        known = np.where(listed >= 0, labels != "unsure", covered.take(trees))
        return rows.take(np.flatnonzero(known)), np.where(labels == "yes", listed, NONE)[known]

    def _listed(self, rows: Rows, placed: Sequence[Placed]) -> Ints:
        """Each candidate's gold row, or NONE."""
        opens = run_starts(rows.nodes)
        nodes = rows.nodes[opens]
        trees, tokens, ends, numbers = positions(rows.take(np.flatnonzero(opens)))
        words = trees.astype(np.int64) << 32 | tokens
        labels = rows.shard.label.take(nodes).tolist()
        listed = np.full(len(nodes), NONE)
        for (tree, token), run in groupby(range(len(placed)), lambda at: placed[at][:2]):
            start, stop = words.searchsorted([tree << 32 | token, (tree << 32 | token) + 1])
            which = [Which(ends[at], labels[at], numbers[at]) for at in range(start, stop)]
            own = list(run)
            entries = [placed[at].entry for at in own]
            for at, entry, share in zip(own, entries, share_out(entries, which), strict=True):
                listed[[start + place for place in share]] = at
                if share and entry.which.end not in (None, which[share[0]].end):
                    self._note(ELSEWHERE, entry)
        return listed.take(np.cumsum(opens) - 1)

    def _note(self, text: str, entry: Entry) -> None:
        self.notes[f"{text} {entry.source}"] += 1

    def _tokens(self, stage: Program, first: Judged) -> Judged:
        """The first stage's candidates, with the columns of the stage that judges types."""
        everything = np.arange(len(first.rows))
        given = self._told(first, everything, stage)
        columns = stage_columns(stage, self.matcher, first.rows, given)
        return replace(first, stage=stage, given=given, columns=columns)

    def _told(self, earlier: Judged, rows: Ints, stage: Program) -> Values:
        return {**earlier.outcome(rows), **self.pack.fields(self.matcher, earlier, rows, stage)}

    def _later_stages(
        self, earlier: Judged, right: Ints, places: Sequence[Site]
    ) -> Iterator[tuple[str, Examples]]:
        """A later stage learns from the right candidates of the one before, as if accepted."""
        earlier = replace(earlier, accepted=np.ones(len(earlier.rows), bool))
        for stage in earlier.stage.stages:
            if stage.group or not stage.gold:
                continue
            rows, given = earlier.rows.take(right), self._told(earlier, right, stage)
            site, judged = self.pack.judge_later(stage, self.matcher, rows, given)
            target = self._credit(judged, np.arange(len(site)), [places[at] for at in site])
            examples = self._examples(judged, site, places, target)
            if all(isinstance(value, Constant) for value in stage.gold.values()):
                # `gold valence = "transitive"` asks yes or no, so rejecting can be right.
                is_so = self._credit(replace(earlier, stage=stage), right, places) > 0
                examples = replace(examples, sites=examples.sites._replace(wanted=is_so))
            stated = examples.sites.stated()
            yield stage_key(stage, self.pack.program), examples.at(stated)
            best = best_rivals(site, target)
            best = best[(target.take(best) > 0) & stated.take(site.take(best))]
            yield from self._later_stages(judged, best, [places[at] for at in site.take(best)])

    def _credit(self, judged: Judged, rows: Ints, places: Sequence[Site]) -> Floats:
        given = taken(judged.given, rows)
        values = evaluated(judged.stage.gold, self.matcher, judged.rows.take(rows), given)
        return agreement(values, [place.entry for place in places], self.matcher.shard)

    def _examples(
        self, judged: Judged, site: Ints, places: Sequence[Site], target: Floats
    ) -> Examples:
        stage, rows, given = judged.stage, judged.rows, judged.given
        verdict = target if stage.group else stage_verdict(stage, self.matcher, rows, given)
        values = evaluated(stage.gold, self.matcher, rows, given)
        spelt = [as_text(value, rows.shard).tolist() for value in values.values()]
        answers = map("\t".join, zip(*spelt, strict=True)) if spelt else [""] * len(rows)
        return Examples(
            program=stage,
            sites=self._sites(places, values),
            site=site,
            columns=judged.columns,
            target=target,
            verdict=verdict,
            answer=Strings.of(answers),
            score=np.full(len(rows), np.nan) if judged.score is None else judged.score,
            threshold=judged.threshold,
            extent=extents(rows, values.values()),
        )

    def _sites(self, places: Sequence[Site], values: Mapping[str, Column]) -> Sites:
        shard, names = self.matcher.shard, gold_columns(values)
        entries = [place.entry for place in places]
        trees = np.array([place.tree for place in places], int)
        cells = (entry.cells for entry in entries)
        files = Strings.of(shard.files).take(shard.file_of.take(trees))
        own_ids = ids(shard, trees)
        return Sites(
            corpus=np.full(len(places), self.corpus),
            file=files,
            document=files.map(self.documents.__getitem__),
            part=document_numbers(shard, trees),
            sentence=shard.sentence_of.take(trees),
            token=np.array([place.token for place in places], int),
            node=np.array([place.node for place in places], int),
            text=sentence_texts(shard, trees),
            wanted=np.array([e is not UNLISTED for e in entries], bool) & ~denials(values, entries),
            expected=Strings.of("\t".join(row.get(name, "") for name in names) for row in cells),
            document_id=own_ids["document"].compact(),
            sentence_id=own_ids["sentence_id"].compact(),
        )


def _places(rows: Rows, placed: Sequence[Placed], site_of: dict[int, int]) -> list[Site]:
    """The sites of the rows, each with its `yes` if it has one; then each `yes` that has none."""
    trees, tokens, _, numbers = positions(rows.take(np.flatnonzero(run_starts(rows.nodes))))
    triples = zip(trees.tolist(), tokens.tolist(), numbers.tolist(), strict=True)
    places = [Site(tree, token, UNLISTED, number) for tree, token, number in triples]
    for number, place in enumerate(placed):
        if number in site_of:
            places[site_of[number]] = places[site_of[number]]._replace(entry=place.entry)
        elif place.entry.label == "yes":
            places.append(Site(*place))
    return places
