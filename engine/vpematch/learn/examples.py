"""Labelled candidates as plain tables: all that fitting and scoring see."""

import warnings
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from vpematch.arrays import Floats, Ints, Mask, offsets
from vpematch.corpus.strings import Strings
from vpematch.files import File
from vpematch.language.program import Program
from vpematch.learn.gold import Gold
from vpematch.learn.tables import Table, take_rows
from vpematch.match.columns import join
from vpematch.stream.shards import ShardStream


@dataclass(frozen=True)
class Labelled:
    """A corpus with its gold, as `Corpus.labelled` gives it."""

    stream: ShardStream
    gold: Gold
    view: str | None = None
    """Read the corpus as if this view of it, such as `bare`, were all there is."""
    weight: float = 1.0
    """How much it counts in fitting, against the other corpora."""
    subset: bool = False
    """Allow the gold to name files that the corpus lacks."""
    notes: Counter[str] = field(default_factory=Counter)
    """What reading the corpus has to tell the user, such as of skipped trees."""
    tell: Callable[[str], None] = warnings.warn

    @property
    def files(self) -> list[File]:
        """The corpus's and the gold's."""
        return [*self.stream.inputs, *self.gold.files]


class Sites(NamedTuple):
    """Places to decide: a row for each set of rivals, and each gold item with no candidate."""

    corpus: Ints
    """The place of its `Labelled` in the list."""
    file: Strings
    document: Strings
    """What the file is a view of, alike in every corpus."""
    part: Ints
    """Where the file marks documents of its own: the number of the site's; otherwise NONE."""
    sentence: Ints
    token: Ints
    node: Ints
    """The candidates' number in their tree; NONE for a gold item without one."""
    text: Strings
    """The sentence's words, between tabs."""
    wanted: Mask
    """Whether the right thing is to accept a candidate."""
    expected: Strings
    """The gold row's cells in the stage's gold columns, between tabs."""
    document_id: Strings = Strings.missing(0)
    sentence_id: Strings = Strings.missing(0)
    """The input's own, by which an error can be cited."""

    def take(self, places: Ints) -> "Sites":
        columns: list[Any] = [column.take(places) for column in self]
        return Sites(*columns)

    def stated(self) -> Mask:
        """Where the gold fills in all of the stage's columns."""
        whole = [all(cells.split("\t")) for cells in self.expected.vocabulary]
        return np.array(whole, bool).take(self.expected.codes)

    def identities(self) -> list[tuple[int, str, int, int, int]]:
        """What identifies each site from one stage to the next."""
        columns = self.corpus, self.file, self.sentence, self.token, self.node
        return list(zip(*(column.tolist() for column in columns), strict=True))


@dataclass(frozen=True, eq=False)
class Examples:
    """One stage's candidates."""

    program: Program = field(repr=False)
    sites: Sites
    site: Ints
    """Each candidate's site, ascending."""
    columns: Table
    target: Floats
    """1 for a right candidate, 0 for a wrong one, between for a span that overlaps."""
    verdict: Floats
    answer: Strings
    """What the candidate says of the gold columns, between tabs."""
    score: Floats
    """From the pack's model, or by cross-validation; NaN without either."""
    threshold: float = np.nan
    extent: "Ints | None" = None
    """If the gold asks for a span: its start and stop, in words from the candidate's first."""

    def __len__(self) -> int:
        return len(self.site)

    @property
    def rules(self) -> list[str]:
        """The columns that say where a rule fired."""
        return [name for name in self.program.rules if name in self.columns]

    @property
    def has_scores(self) -> bool:
        return not np.isnan(self.threshold)

    def take(self, rows: Ints) -> "Examples":
        """Some of the candidates, in order. Every site stays, so the others count as misses."""
        return replace(
            self,
            site=self.site.take(rows),
            columns=take_rows(self.columns, rows),
            target=self.target.take(rows),
            verdict=self.verdict.take(rows),
            answer=self.answer.take(rows),
            score=self.score.take(rows),
            extent=None if self.extent is None else self.extent[rows],
        )

    def at(self, kept: Mask) -> "Examples":
        """Some of the sites, with their candidates."""
        taken = self.take(np.flatnonzero(kept.take(self.site)))
        sites = self.sites.take(np.flatnonzero(kept))
        return replace(taken, sites=sites, site=offsets(kept).take(taken.site))


Stages = Mapping[str, Examples]
"""By `stage_key`, the first stage first."""


def join_examples(parts: Sequence[Examples]) -> Examples:
    shifts = offsets(np.array([len(part.sites.token) for part in parts]))
    sites: list[Any] = [join(columns) for columns in zip(*(p.sites for p in parts), strict=True)]
    return replace(
        parts[0],
        sites=Sites(*sites),
        site=np.concatenate([p.site + shift for p, shift in zip(parts, shifts, strict=False)]),
        columns=join([part.columns for part in parts]),
        target=np.concatenate([part.target for part in parts]),
        verdict=np.concatenate([part.verdict for part in parts]),
        answer=Strings.join([part.answer for part in parts]),
        score=np.concatenate([part.score for part in parts]),
        extent=None if parts[0].extent is None else join([part.extent for part in parts]),
    )
