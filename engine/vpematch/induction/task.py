"""A pack's labelled candidates, as the search takes them: one for each site, with its tree."""

from collections.abc import Sequence

import numpy as np

from vpematch.arrays import NONE, Mask, marks
from vpematch.induction.evidence import Evidence
from vpematch.induction.labels import FOLDS, Targets
from vpematch.induction.locating import located
from vpematch.learn.calibration import log_odds
from vpematch.learn.candidates import CandidateMatrix
from vpematch.learn.examples import Labelled
from vpematch.learn.folds import assign_folds
from vpematch.match.matcher import Matcher

SUREST = 0.001
"""No score is trusted beyond this, or a few wrong labels would outweigh all the rest."""


class InductionTask:
    def __init__(self, matrix: CandidateMatrix, corpora: Sequence[Labelled]) -> None:
        self.matrix, own = matrix, matrix.examples
        shard, nodes = located(own.sites, corpora)
        self.has_node: Mask = nodes != NONE
        """For each site. The rest is for each of those that have one."""
        self.matcher, self.nodes = Matcher(shard), nodes[self.has_node]
        self.right = marks(own.site[own.target >= 0.5], len(nodes))[:-1][self.has_node]

    def part(self, kept: Mask, jobs: int | None) -> tuple[Evidence, Targets]:
        """Some of the sites, with the log-odds that the pack's own columns give them."""
        matrix, has_node = self.matrix.keep(sites=kept), self.has_node[kept]
        fold = assign_folds(matrix.examples.sites, FOLDS)
        score = np.full(len(fold), 0.5)
        if (matrix := matrix.assign(fold=fold)).can_learn:
            scored, score = matrix.fit(jobs=jobs).examples, np.zeros(len(fold))
            np.maximum.at(score, scored.site, scored.score)
        score = score[has_node].clip(SUREST, 1 - SUREST)
        own, odds = kept[self.has_node], log_odds(score)
        labels = Targets(self.right[own], matrix.weight[has_node], fold[has_node], odds)
        return Evidence(self.matcher, self.nodes[own]), labels
