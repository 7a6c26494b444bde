"""Running a pack over labelled corpora, to make each stage's examples."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from vpematch.corpus import views
from vpematch.corpus.shard import Shard
from vpematch.errors import InputError
from vpematch.learn.examples import Labelled, Stages, join_examples
from vpematch.learn.gold import Gold, document_name
from vpematch.learn.judge import Judge
from vpematch.learn.labelling import Labeller
from vpematch.learn.stages import all_stages, stage_key
from vpematch.match.expressions.tallies import Tally
from vpematch.match.matcher import Matcher


def collect(pack: Judge, corpora: Sequence[Labelled]) -> Stages:
    """A stage that judges types gets its tokens, which `grouping.py` turns into types."""
    parts = []
    for number, corpus in enumerate(corpora):
        tallies = pack.tally(corpus.stream, types=True)
        work = _Work(pack, corpus.gold, corpus.view, number, tallies)
        lengths: dict[str, int] = {}
        for reached, notes, stages in corpus.stream.map(work, pack.program.lead):
            lengths |= reached
            corpus.notes.update(notes)
            parts.append(stages)
        _check_reach(corpus, lengths)
    if not parts:
        raise InputError("the corpus has no sentences")
    programs = {stage_key(stage, pack.program): stage for stage in all_stages(pack.program)}
    # Examples that come from another process hold copies of the programs.
    return {
        key: replace(join_examples([part[key] for part in parts]), program=programs[key])
        for key in parts[0]
    }


def _check_reach(corpus: Labelled, lengths: Mapping[str, int]) -> None:
    """Refuse gold rows that no shard has seen."""
    documents = corpus.gold.documents
    for path, length in lengths.items():
        for (sentence, _), entry in documents.get(document_name(path), {}).items():
            if sentence > length:
                raise InputError(f"{entry.origin}: no sentence {sentence}: {path} has {length}")
    names = set(map(document_name, lengths))
    absent = [name for name in documents if name not in names]
    if absent and (not corpus.subset or len(absent) == len(documents)):
        origin = next(iter(documents[absent[0]].values())).origin
        hint = "; --subset leaves such rows out" if len(absent) < len(documents) else ""
        raise InputError(
            f"{origin}: the corpus has no file called {absent[0]!r} (a name goes without folder "
            f"or extension, such as {min(names, default='essay')!r}){hint}"
        )


@dataclass(frozen=True)
class _Work:
    pack: Judge
    gold: Gold
    view: str | None
    corpus: int
    tallies: Mapping[str, Tally]

    def __call__(self, shard: Shard) -> tuple[dict[str, int], dict[str, int], Stages]:
        if self.view:
            shard = replace(views.view(shard, self.view), source=None, origin=None)
        lengths = np.diff(shard.file_start)
        lengths[:1] += shard.first_sentence - 1
        labeller = Labeller(self.pack, self.gold, Matcher(shard, self.tallies), self.corpus)
        reached = dict(zip(shard.files, lengths.tolist(), strict=True))
        return reached, shard.notes, dict(labeller.stages())
