"""Our scores are those that LightGBM gives for the same trees."""

import lightgbm
import numpy as np
import pytest

from vpematch.learn.boosting import _text
from vpematch.learn.ensemble import SETTLED_EVERY, SETTLED_MARGIN, Ensemble
from vpematch.learn.model import LAST_LINE, StageModel
from vpematch.learn.tree_text import TreeTable


def made_up_matrix(rng, size, missing):
    columns = [rng.normal(size=size), rng.integers(-2, 3, size), rng.random(size) < 0.3]
    columns += [rng.integers(0, 80, size), rng.integers(0, 3, size)]
    matrix = np.column_stack(columns).astype(np.float32)
    matrix[rng.random(matrix.shape) < missing] = np.nan
    return matrix


@pytest.mark.parametrize(
    "settings",
    [
        {"objective": "binary", "learning_rate": 0.9},
        {"objective": "cross_entropy", "learning_rate": 0.9},
        {"objective": "binary", "num_leaves": 300, "max_cat_to_onehot": 100},
        {"objective": "binary", "min_data_in_leaf": 5_000},
    ],
    ids=["settling early", "soft labels", "many leaves", "no splits"],
)
def test_scores_agree_with_lightgbm_and_its_contributions_add_up_to_them(settings):
    rng = np.random.default_rng(0)
    known = made_up_matrix(rng, 1_500, np.array([0.1, 0, 0, 0.1, 0]))
    signs = np.nan_to_num(known[:, 0], nan=2) + known[:, 1] + 3 * (known[:, 3] % 3 == 0)
    data = lightgbm.Dataset(known, signs + rng.normal(size=1_500) > 1, categorical_feature=[3, 4])
    loose = {"min_data_in_leaf": 1, "min_data_per_group": 5, "feature_pre_filter": False}
    booster = lightgbm.train({"verbosity": -1, "num_threads": 1, **loose, **settings}, data, 35)
    extremes = np.array([-np.inf, -1e30, -1, 0, 1e-30, 999, 1e30, np.inf], np.float32)
    odd = rng.choice(extremes, (200, 5))
    odd[:, 3:] = np.trunc(odd[:, 3:])  # Strings have whole numbers.
    asked = np.concatenate([made_up_matrix(rng, 1_000, 0.2), known[:25], odd])
    expected = booster.predict(
        asked,
        num_threads=1,
        pred_early_stop=True,
        pred_early_stop_freq=SETTLED_EVERY,
        pred_early_stop_margin=SETTLED_MARGIN,
    )
    ensemble = Ensemble(TreeTable.read(_text(booster), 5))
    assert ensemble.predict(asked) == pytest.approx(expected, rel=1e-12, abs=0)
    assert ensemble.predict(asked[7:8]) == ensemble.predict(asked)[7]
    assert len(ensemble.predict(asked[:0])) == 0
    model = StageModel({}, 0.5, list("abcde"), {}, _text(booster) + LAST_LINE)
    for row in np.argsort(expected)[[0, 100, 600, -100, -1]]:
        shares = model.contributions(dict(zip("abcde", asked[row, :, None], strict=True)))
        assert 1 / (1 + np.exp(-sum(shares.values()))) == pytest.approx(expected[row], rel=1e-9)
