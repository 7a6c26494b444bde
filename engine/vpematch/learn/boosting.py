"""Fitting one stage with LightGBM, and scoring its examples by cross-validation."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import lightgbm
import numpy as np

from vpematch.arrays import Floats, Ints, run_starts
from vpematch.corpus.strings import Strings
from vpematch.language.fingerprints import fingerprints
from vpematch.learn.calibration import Calibration
from vpematch.learn.ensemble import Ensemble
from vpematch.learn.examples import Examples
from vpematch.learn.matrix import Categories, Matrix, encode, find_categories
from vpematch.learn.measures import best_threshold
from vpematch.learn.model import LAST_LINE, StageModel, shifted, votes
from vpematch.learn.settings import lightgbm_parameters, read_settings
from vpematch.learn.tables import take_rows
from vpematch.learn.tree_text import TreeTable
from vpematch.stream.executor import Executor

FIXED = {
    "deterministic": True,
    "force_col_wise": True,
    "num_threads": 1,  # Folds run side by side instead, and results do not depend on the machine.
    "verbosity": -1,
    "bagging_freq": 1,
    "max_bin": 63,
    "min_data_in_bin": 1,
    "feature_pre_filter": False,
    "max_delta_step": 10,  # Where positives are rare, the first Newton steps overshoot.
}
THIN_ABOVE = 30_000
EASY_SCORE = 0.01
UNUSED_LINES = re.compile(
    r"^(tree_sizes|split_gain|leaf_weight|internal_value|internal_weight|shrinkage)=.*\n", re.M
)


def fit_stage(
    examples: Examples, fold: Ints, weight: Floats, later: bool = False, jobs: int | None = None
) -> tuple[StageModel, Examples]:
    """The model, and the examples with out-of-fold scores. Each site has a fold and a weight."""
    settings = read_settings(examples.program)
    row_fold, row_weight = fold.take(examples.site), weight.take(examples.site)
    share = _shares(examples, row_weight, settings)
    kept = np.flatnonzero(np.random.default_rng(int(settings["seed"])).random(len(share)) < share)
    categories = find_categories(take_rows(examples.columns, kept), int(settings["rarest_string"]))
    learner = _Learner(examples, categories, row_weight / share, settings)
    scores = np.zeros(len(examples))

    def hold_out(number: int) -> None:
        held = np.flatnonzero(row_fold == number)
        booster = learner.train(kept[row_fold.take(kept) != number])
        scores[held] = _predict(booster, learner.matrix[held])

    with Executor(jobs) as cores:
        wait_for_final = cores.submit(learner.train, kept)
        list(cores.map(hold_out, np.unique(row_fold).tolist()))
        final = wait_for_final()
    vote = 0.0 if examples.program.group else settings["verdict_vote"]
    scores, calibration = shifted(scores, votes(examples.verdict, vote)), None
    if later and not run_starts(examples.site).all():
        calibration = Calibration.fit(scores, examples.site, examples.target, weight)
        scores = calibration.of(scores, examples.site)
    scored = replace(examples, score=scores)
    threshold = settings["threshold"]
    if threshold < 0:
        threshold = best_threshold(scored, weight, later)
    names = list(examples.columns)
    known = _used_categories(final, names, categories)
    trees = re.sub(r"(?m)(?<=^leaf_value=).*", lambda m: _rounded(m[0]), _text(final)) + LAST_LINE
    if not later:  # The two predict alike, but only `binary` stops early on a settled candidate.
        trees = trees.replace("objective=cross_entropy", "objective=binary sigmoid:1")
    model = StageModel(fingerprints(examples.program), threshold, names, known, trees)
    return replace(model, vote=vote, calibration=calibration), replace(scored, threshold=threshold)


class _Learner:
    def __init__(
        self, examples: Examples, categories: Categories, weight: Floats, settings: dict[str, float]
    ) -> None:
        columns = examples.columns
        self.matrix: Matrix = encode(columns, list(columns), categories, len(examples))
        self.target, self.weight = examples.target ** settings["credit_power"], weight
        self.categorical = [i for i, c in enumerate(columns.values()) if isinstance(c, Strings)]
        is_soft = ((self.target > 0) & (self.target < 1)).any()
        self.parameters: dict[str, Any] = FIXED | lightgbm_parameters(settings)
        self.parameters["objective"] = "cross_entropy" if is_soft else "binary"
        # A few dozen labels would allow no split at all.
        for name in ("min_data_in_leaf", "min_data_per_group", "cat_smooth"):
            self.parameters[name] = min(self.parameters[name], max(1, len(examples) // 30))

    def train(self, rows: Ints) -> lightgbm.Booster:
        data = lightgbm.Dataset(
            self.matrix[rows],
            self.target.take(rows),
            weight=self.weight.take(rows),
            categorical_feature=self.categorical,
            params=self.parameters,
        )
        return lightgbm.train(self.parameters, data, keep_training_booster=True)


def _predict(fitted: lightgbm.Booster, matrix: Matrix) -> Floats:
    return Ensemble(TreeTable.read(_text(fitted), matrix.shape[1])).predict(matrix)


def _shares(examples: Examples, weight: Floats, settings: dict[str, float]) -> Floats:
    """Each row's chance of being fitted on: low for negatives that a rough model finds easy."""
    if len(examples) < THIN_ABOVE or settings["easy_share"] == 1:
        return np.ones(len(examples))
    is_negative = examples.target == 0
    share = np.where(is_negative, THIN_ABOVE / len(examples), 1)
    rows = np.flatnonzero(np.random.default_rng(0).random(len(share)) < share)
    categories = find_categories(examples.columns, 50)
    rough = _Learner(examples, categories, weight / share, settings | {"trees": 30, "rate": 0.25})
    scores = _predict(rough.train(rows), rough.matrix)
    return np.where(is_negative, (scores / EASY_SCORE).clip(settings["easy_share"], 1), 1)


def _used_categories(booster: lightgbm.Booster, names: list[str], known: Categories) -> Categories:
    """A string that no split names goes the way of unknown ones, so the model can forget it."""
    used: dict[str, set[int]] = {name: set() for name in known}
    nodes: list[Mapping[str, Any]] = [
        t["tree_structure"] for t in booster.dump_model()["tree_info"]
    ]
    while nodes:
        node = nodes.pop()
        if node.get("decision_type") == "==":
            used[names[node["split_feature"]]].update(map(int, node["threshold"].split("||")))
        nodes += [node[side] for side in ("left_child", "right_child") if side in node]
    return {name: {s: c for s, c in known[name].items() if c in used[name]} for name in known}


def _text(booster: lightgbm.Booster) -> str:
    """LightGBM's text, less what neither predicting nor explaining reads."""
    text = UNUSED_LINES.sub("", booster.model_to_string().partition(LAST_LINE)[0])
    return re.sub(r"(?m)(?<=^feature_infos=).*", lambda m: re.sub(r"\S+", "none", m[0]), text)


def _rounded(numbers: str) -> str:
    return " ".join(f"{float(number):.5g}" for number in numbers.split())
