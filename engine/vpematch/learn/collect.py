"""Running a pack over labelled corpora, to make each stage's examples."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from vpematch.corpus import views
from vpematch.corpus.shard import Shard
from vpematch.errors import InputError
from vpematch.language.program import Program
from vpematch.language.reach import context
from vpematch.learn.documents import Documents, find_documents
from vpematch.learn.examples import Labelled, Stages, join_examples
from vpematch.learn.judge import Judge
from vpematch.learn.labelling import Labeller
from vpematch.learn.needs import map_needing
from vpematch.learn.placing import FileLabels, labels_by_file
from vpematch.learn.stages import stage_key
from vpematch.match.expressions.tallies import Tally
from vpematch.match.matcher import Matcher


def collect(pack: Judge, corpora: Sequence[Labelled], only: str | None = None) -> Stages:
    """A stage that judges types gets its tokens, which `grouping.py` turns into types."""
    parts = []
    documents = find_documents([corpus.stream for corpus in corpora])
    for number, (corpus, own) in enumerate(zip(corpora, documents, strict=True)):
        labels = _labels(corpus, pack.program, own)
        tallies = pack.tally(corpus.stream, types=True, view=corpus.view)
        judge = replace(pack, cache=corpus.stream.cache)
        work = _Work(judge, labels, own.of_file, corpus.view, number, tallies, only)
        lengths: dict[str, int] = {}
        outcomes = map_needing(
            [pack.program], corpus.stream, work, context(pack.program), corpus.notes.update
        )
        for reached, notes, stages in outcomes:
            lengths |= reached
            corpus.notes.update(notes)
            parts.append(stages)
        _check_reach(labels, lengths)
    if not parts:
        raise InputError("the corpus has no sentences")
    programs = {stage_key(stage, pack.program): stage for stage in pack.program.all_stages()}
    # Examples that come from another process hold copies of the programs.
    return {
        key: replace(join_examples([part[key] for part in parts]), program=programs[key])
        for key in parts[0]
    }


def _labels(corpus: Labelled, program: Program, documents: Documents) -> dict[str, FileLabels]:
    gold = corpus.gold
    # Gold that names none of the files is a mistake, and no subset.
    subset = corpus.subset and (
        bool(gold.expression_files) or any(documents.find(entry.file) for entry in gold.entries())
    )
    labels = labels_by_file(
        gold, program, corpus.stream, documents, subset, corpus.notes, corpus.view
    )
    return labels if gold.partial else {f: own._replace(complete=True) for f, own in labels.items()}


def _check_reach(labels: Mapping[str, FileLabels], lengths: Mapping[str, int]) -> None:
    """Refuse gold rows that no shard has seen."""
    for file, own in labels.items():
        length = lengths.get(file, 0)
        for (sentence, _), (entry, *_) in own.entries.items():
            if sentence > length:
                raise InputError(f"{entry.origin}: no sentence {sentence}: {file} has {length}")


@dataclass(frozen=True)
class _Work:
    pack: Judge
    labels: Mapping[str, FileLabels]
    documents: Mapping[str, str]
    view: str | None
    corpus: int
    tallies: Mapping[str, Tally]
    only: str | None

    def __call__(self, shard: Shard) -> tuple[dict[str, int], dict[str, int], Stages]:
        if self.view:
            shard = replace(views.view(shard, self.view), source=None, origin=None)
        lengths = np.diff(shard.file_start)
        lengths[:1] += shard.first_sentence - 1
        matcher, notes = Matcher(shard, self.tallies), Counter(shard.notes)
        labeller = Labeller(
            self.pack, self.labels, self.documents, matcher, self.corpus, notes, self.only
        )
        reached = dict(zip(shard.files, lengths.tolist(), strict=True))
        return reached, notes, dict(labeller.stages())
