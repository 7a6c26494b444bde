"""One shard's examples: its candidates at each stage, with what the gold says of them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from vpematch.arrays import NONE, Floats, Ints, run_starts
from vpematch.corpus.strings import Strings
from vpematch.language.expressions import Constant
from vpematch.language.program import Program
from vpematch.learn.agreement import Placed, agreement, gold_columns, place_entries
from vpematch.learn.examples import Examples, Sites
from vpematch.learn.gold import Entry, Gold, document_name
from vpematch.learn.judge import Judge, Judged, evaluated, taken
from vpematch.learn.matrix import stage_columns, stage_verdict
from vpematch.learn.stages import candidate_rule, stage_key
from vpematch.learn.tables import best_rivals, sentence_texts
from vpematch.match.columns import as_text
from vpematch.match.matcher import Matcher, Values
from vpematch.match.rows import Rows

UNLISTED = Entry("", {"label": "no"})


@dataclass(frozen=True)
class Labeller:
    pack: Judge
    gold: Gold
    matcher: Matcher
    corpus: int

    def stages(self) -> Iterator[tuple[str, Examples]]:
        program = self.pack.program
        placed = place_entries(self.gold, self.matcher.shard)
        rows, listed = self._labelled_rows(placed)
        site = np.cumsum(run_starts(rows.nodes)) - 1
        judged = self.pack.judge_rows(program, self.matcher, rows, site)
        hits = np.flatnonzero(listed >= 0)
        target = np.zeros(len(rows))
        target[hits] = self._credit(judged, hits, [placed[at] for at in listed.take(hits)])
        # Of nodes that start at one word, only one can be what its gold row means.
        owners = hits.take(best_rivals(listed.take(hits), target.take(hits)))
        target[~np.isin(site, site.take(owners))] = 0
        places = _places(rows, placed, dict(zip(listed[owners], site[owners], strict=True)))
        yield stage_key(program, program), self._examples(judged, site, places, target)
        if (stage := self.pack.type_stage) and stage.gold:
            tokens = self._tokens(stage, judged)
            yield stage_key(stage, program), self._examples(tokens, site, places, target)
        right = owners[target.take(owners) > 0]
        yield from self._later_stages(judged, right, [places[at] for at in site.take(right)])

    def _labelled_rows(self, placed: Sequence[Placed]) -> tuple[Rows, Ints]:
        """The candidates of which the gold says yes or no, and the place of each `yes`."""
        shard = self.matcher.shard
        rows = self.matcher.find(candidate_rule(self.pack.program), "distinct")
        index = {place[:2]: number for number, place in enumerate(placed)}
        listed = np.array([index.get(key, NONE) for key in _positions(rows)], int)
        labels = np.array([*(place.entry.label for place in placed), ""]).take(listed)
        covered = np.array([self.gold.covers(document_name(file)) for file in shard.files], bool)
        files = shard.file_of.take(rows.shard.tree_of.take(rows.nodes))
        known = np.where(listed >= 0, labels != "unsure", covered.take(files))
        return rows.take(np.flatnonzero(known)), np.where(labels == "yes", listed, NONE)[known]

    def _tokens(self, stage: Program, first: Judged) -> Judged:
        """The first stage's candidates, with the columns of the stage that judges types."""
        everything = np.arange(len(first.rows))
        given = self._told(first, everything, stage)
        columns = stage_columns(stage, self.matcher, first.rows, given)
        return replace(first, stage=stage, given=given, columns=columns)

    def _told(self, earlier: Judged, rows: Ints, stage: Program) -> Values:
        return {**earlier.outcome(rows), **self.pack.fields(self.matcher, earlier, rows, stage)}

    def _later_stages(
        self, earlier: Judged, right: Ints, places: Sequence[Placed]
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

    def _credit(self, judged: Judged, rows: Ints, places: Sequence[Placed]) -> Floats:
        given = taken(judged.given, rows)
        values = evaluated(judged.stage.gold, self.matcher, judged.rows.take(rows), given)
        return agreement(values, [place.entry for place in places], self.matcher.shard)

    def _examples(
        self, judged: Judged, site: Ints, places: Sequence[Placed], target: Floats
    ) -> Examples:
        stage, rows, given = judged.stage, judged.rows, judged.given
        verdict = target if stage.group else stage_verdict(stage, self.matcher, rows, given)
        values = evaluated(stage.gold, self.matcher, rows, given)
        spelt = [as_text(value, rows.shard).tolist() for value in values.values()]
        answers = map("\t".join, zip(*spelt, strict=True)) if spelt else [""] * len(rows)
        return Examples(
            program=stage,
            sites=self._sites(places, gold_columns(values)),
            site=site,
            columns=judged.columns,
            target=target,
            verdict=verdict,
            answer=Strings.of(answers),
            score=np.full(len(rows), np.nan) if judged.score is None else judged.score,
            threshold=judged.threshold,
        )

    def _sites(self, places: Sequence[Placed], names: Sequence[str]) -> Sites:
        shard = self.matcher.shard
        trees = np.array([place.tree for place in places], int)
        cells = (place.entry.cells for place in places)
        return Sites(
            corpus=np.full(len(places), self.corpus),
            file=Strings.of(shard.files).take(shard.file_of.take(trees)),
            sentence=shard.sentence_of.take(trees),
            token=np.array([place.token for place in places], int),
            text=sentence_texts(shard, trees),
            wanted=np.array([place.entry is not UNLISTED for place in places], bool),
            expected=Strings.of("\t".join(row.get(name, "") for name in names) for row in cells),
        )


def _places(rows: Rows, placed: Sequence[Placed], site_of: dict[int, int]) -> list[Placed]:
    """The sites of the rows, each with its `yes` if it has one; then each `yes` that has none."""
    firsts = rows.take(np.flatnonzero(run_starts(rows.nodes)))
    places = [Placed(tree, token, UNLISTED) for tree, token in _positions(firsts)]
    for number, place in enumerate(placed):
        if number in site_of:
            places[site_of[number]] = place
        elif place.entry.label == "yes":
            places.append(place)
    return places


def _positions(rows: Rows) -> Iterator[tuple[int, int]]:
    """Each row's tree, and the number of its first word there."""
    shard = rows.shard
    trees = shard.tree_of.take(rows.nodes)
    tokens = shard.words_before.take(rows.nodes) - shard.tree_word_start.take(trees) + 1
    return zip(trees.tolist(), tokens.tolist(), strict=True)
