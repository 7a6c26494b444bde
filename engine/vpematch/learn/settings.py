"""A pack's `set` lines. Only these reach LightGBM, some of whose own options open files."""

from numbers import Real
from typing import NamedTuple

from vpematch import limits
from vpematch.errors import PatternError
from vpematch.language.program import Program


class Setting(NamedTuple):
    default: float
    lowest: float
    highest: float
    parameter: str | None = None
    """LightGBM's name for it."""


SETTINGS = {
    "trees": Setting(200, 1, limits.TREES, "num_iterations"),
    "leaves": Setting(15, 2, limits.LEAVES, "num_leaves"),
    "rate": Setting(0.08, 0.0001, 1, "learning_rate"),
    "smallest_leaf": Setting(10, 1, 1e6, "min_data_in_leaf"),
    "column_share": Setting(0.4, 0.01, 1, "feature_fraction_bynode"),
    "row_share": Setting(1.0, 0.01, 1, "bagging_fraction"),
    "shrinkage": Setting(1.0, 0.001, 1e6, "lambda_l2"),
    "random_splits": Setting(0, 0, 1, "extra_trees"),
    "one_string_splits": Setting(4, 1, 1e6, "max_cat_to_onehot"),
    "strings_per_split": Setting(8, 1, 1_000, "max_cat_threshold"),
    "string_smoothing": Setting(10.0, 0, 1e6, "cat_smooth"),
    "smallest_string_group": Setting(20, 1, 1e6, "min_data_per_group"),
    "rarest_string": Setting(3, 1, 1e6),
    "easy_share": Setting(0.1, 0.001, 1),
    "credit_power": Setting(1.0, 1, 20),
    "verdict_vote": Setting(0.0, 0, 10),
    "neural_sample": Setting(4_000, 100, limits.NEURAL_SAMPLE),
    "network": Setting(0, 0, 1),
    "threshold": Setting(-1.0, 0, 1),
    "seed": Setting(0, 0, 2**31 - 1, "seed"),
}
CATEGORIES = "categories"


def category_names(text: str) -> list[str]:
    return text.replace(",", " ").split()


def pack_categories(program: Program) -> list[str]:
    """The kinds of multiword expression that the pack looks for."""
    return category_names(str(program.settings.get(CATEGORIES, "")))


def read_settings(program: Program) -> dict[str, float]:
    settings = {name: setting.default for name, setting in SETTINGS.items()}
    where = program.path or program.name
    for name, value in program.settings.items():
        if name == CATEGORIES:
            if not isinstance(value, str):
                raise PatternError(f'{where}: `set {name}` takes names in quotes, as in "VID IAV"')
            continue
        if name not in SETTINGS:
            names = ", ".join([*SETTINGS, CATEGORIES])
            raise PatternError(f"{where}: no setting `{name}`; there are {names}")
        default, lowest, highest, _ = SETTINGS[name]
        if not isinstance(value, Real) or not lowest <= float(value) <= highest:
            raise PatternError(f"{where}: `set {name}` takes {lowest:g} to the limit, {highest:g}")
        settings[name] = type(default)(value)
    return settings


def lightgbm_parameters(settings: dict[str, float]) -> dict[str, float]:
    named = {s.parameter: settings[name] for name, s in SETTINGS.items() if s.parameter}
    return named | {"extra_trees": bool(settings["random_splits"])}
