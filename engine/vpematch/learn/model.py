"""Model files: a line of JSON, then each stage's trees in LightGBM's text format."""

from __future__ import annotations

import json
import zlib
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from vpematch import limits
from vpematch.arguments import known_threshold
from vpematch.arrays import Floats, Ints
from vpematch.errors import InputError, LimitError
from vpematch.files import File, Replaceable, writing
from vpematch.language.editions import edition_of
from vpematch.learn.calibration import Calibration
from vpematch.learn.ensemble import Ensemble
from vpematch.learn.fit_record import FitRecord
from vpematch.learn.matrix import MOST_CATEGORIES, Categories, Matrix, encode
from vpematch.learn.settings import SETTINGS
from vpematch.learn.tables import Feature, Table
from vpematch.learn.tree_text import TreeTable

if TYPE_CHECKING:
    from lightgbm import Booster

FORMAT = 2
WHOLE_STAGE = "(format 1)"
"""The one fingerprint that a stage has in format 1, until `checked_model` replaces it."""
VERDICT, BASE = "(verdict)", "(base)"
LAST_LINE = "end of trees\n"


@dataclass(frozen=True)
class StageModel:
    fingerprints: Mapping[str, str]
    """Of each part of the pack that it depends on."""
    threshold: float
    columns: list[str]
    categories: Categories
    trees: str
    extra: Mapping[str, Any] = field(default_factory=dict)
    """Plain data for a column that no rule gives, such as the weights of a neural head."""
    vote: float = 0.0
    """What the verdict adds to the trees' log-odds, or takes away. It needs a VERDICT column."""
    calibration: Calibration | None = None
    """For a later stage whose candidates have rivals."""

    def among_rivals(self, columns: Table, site: Ints) -> Floats:
        """The scores of all the rows of some sites."""
        score = self.predict(columns, len(site))
        return self.calibration.of(score, site) if self.calibration else score

    def predict(self, columns: Table, size: int) -> Floats:
        matrix = encode(columns, self.columns, self.categories, size)
        return self.predict_encoded(matrix, columns[VERDICT] if self.vote else np.zeros(size))

    def predict_encoded(self, matrix: Matrix, verdict: Feature) -> Floats:
        score = _ensemble(self.trees, len(self.columns)).predict(matrix)
        return shifted(score, votes(verdict, self.vote)) if self.vote else score

    def contributions(self, columns: Table) -> dict[str, float]:
        """What each column adds to the log-odds, for a table of one row."""
        matrix = encode(columns, self.columns, self.categories, 1)
        [used] = _ensemble(self.trees, len(self.columns)).trees_used(matrix).tolist()
        shares = _booster(self.trees).predict(
            matrix, num_iteration=used, pred_contrib=True, num_threads=1
        )
        added = {VERDICT: votes(columns[VERDICT], self.vote).item()} if self.vote else {}
        return dict(zip([*self.columns, BASE], np.ravel(shares).tolist(), strict=True)) | added


@dataclass(frozen=True, repr=False)
class Model:
    """A pack's reranker: `vpematch.fit` makes one, and `vpematch.load` takes one as `model`.

    >>> model = vpematch.Corpus.sample().fit("sluices.vpm", "gold.tsv").model
    >>> model.with_threshold(0.9).save("strict.model")
    >>> vpematch.load("sluices.vpm", model=vpematch.Model.load("strict.model")).threshold
    0.9
    """

    stages: Mapping[str, StageModel]
    """By the stage's name. A later stage that the gold said nothing about is absent."""
    about: Mapping[str, Any] = field(default_factory=dict)
    """Plain data that plays no part in scoring, such as what it was fitted on."""
    path: Path | None = field(default=None, compare=False)
    """The file that it was read from."""
    edition: int = 0
    """Of the bundled pattern files that it was fitted on; 0 stands for whichever are today's."""

    def __or__(self, other: Model) -> Model:
        """With the other's stages in place of its own of the same names.

        It has seen the sentences of both. Its own F1 holds only while its first stage stays.
        """
        if not isinstance(other, Model):
            return NotImplemented
        first_stays = next(iter(self.stages)) not in other.stages
        about = FitRecord.read(other.about).added_to(self.about, keep_figures=first_stays)
        return replace(self, stages={**self.stages, **other.stages}, about=about)

    def __repr__(self) -> str:
        return f"<Model of {', '.join(self.stages)}>"

    def with_threshold(self, threshold: float) -> Model:
        """The same, but its first stage accepts the scores from `threshold` up.

        >>> vpematch.load("vpe", model=vpematch.load("vpe").model.with_threshold(0.9)).threshold
        0.9
        """
        name, first = next(iter(self.stages.items()))
        return self | Model({name: replace(first, threshold=known_threshold(threshold))})

    def prepare(self) -> None:
        """Load the trees now, so that workers forked later need not each do so."""
        for stage in self.stages.values():
            _ensemble(stage.trees, len(stage.columns))

    def save(self, path: Path | str, inputs: Collection[File] = ()) -> None:
        """It replaces nothing but a model, and none of `inputs`.

        >>> vpematch.load("vpe").model.save("copy.model")
        """
        stages = {name: _stored(stage) for name, stage in self.stages.items()}
        about = {**self.about, "edition": self.edition}
        trees = "".join(stage.trees for stage in self.stages.values())
        checksum = _checksum([stages, about], trees)
        header: dict[str, object] = {"vpematch_model": FORMAT, "checksum": checksum}
        header |= {"about": about, "stages": stages}
        try:
            with writing(path, inputs, MODELS) as stream:
                stream.write(f"{json.dumps(header, separators=(',', ':'))}\n{trees}".encode())
        except OSError as error:
            raise InputError(f"{path}: cannot write the model: {error.strerror}") from None

    @classmethod
    def load(cls, path: Path | str) -> Model:
        """Read a model file. Whether it suits a pack is checked by `vpematch.load`.

        >>> vpematch.Model.load(vpematch.load("vpe").path.with_suffix(".model"))
        <Model of pack, ...>
        """
        path = Path(path)
        try:
            if path.stat().st_size > limits.MODEL_BYTES:
                raise LimitError(f"{path}: past the limit of {limits.MODEL_BYTES:,} bytes a model")
            return cls._parse(path.read_text(encoding="utf-8-sig"), path)
        except OSError as error:
            raise InputError(f"{path}: {error.strerror}") from None
        except (ValueError, KeyError, TypeError, AttributeError, RecursionError, OverflowError):
            raise InputError(f"{path}:1: not a model that `vpematch fit` wrote") from None

    @classmethod
    def _parse(cls, text: str, path: Path) -> Model:
        first_line, _, trees = text.partition("\n")
        header = json.loads(first_line)
        version, stages, about = header["vpematch_model"], header["stages"], header.get("about", {})
        if version not in (1, FORMAT):
            raise InputError(
                f"{path}:1: a model from a later version of vpematch; upgrade, or refit"
            )
        if header["checksum"] != _checksum(stages if version == 1 else [stages, about], trees):
            raise InputError(f"{path}: the model was cut short or edited; fit it again")
        pairs = zip(stages.items(), trees.split(LAST_LINE)[:-1], strict=True)
        models = {
            name: _restored(stored, own + LAST_LINE, version) for (name, stored), own in pairs
        }
        if not models or not all(map(_is_well_formed, models.values())):
            raise ValueError
        about = dict(about)
        edition = int(about.pop("edition", version))  # Formats 1 and 2 came with editions 1 and 2.
        # A bundled model must fit the files beside it, whenever it was made.
        return cls(models, about, path.absolute(), 0 if edition_of(path) else edition)


def _stored(stage: StageModel) -> dict[str, object]:
    return {
        "threshold": stage.threshold,
        "vote": stage.vote,
        "calibration": stage.calibration,
        "columns": stage.columns,
        "categories": stage.categories,
        "extra": stage.extra,
        "fingerprints": stage.fingerprints,
    }


def _restored(stored: Mapping[str, Any], trees: str, version: int) -> StageModel:
    return StageModel(
        {WHOLE_STAGE: stored["fingerprint"]} if version == 1 else dict(stored["fingerprints"]),
        stored["threshold"],
        stored["columns"],
        stored["categories"],
        trees,
        dict(stored.get("extra", {})),
        float(stored.get("vote", 0)),
        Calibration._make(map(float, own)) if (own := stored.get("calibration")) else None,
    )


def _is_well_formed(stage: StageModel) -> bool:
    codes = (code for known in stage.categories.values() for code in known.values())
    return (
        0 <= stage.threshold <= 1
        and 0 <= stage.vote <= SETTINGS["verdict_vote"].highest
        and bool(np.isfinite(stage.calibration or 0).all())
        and all(isinstance(name, str) for name in stage.columns)
        and all(isinstance(code, int) and 0 <= code <= MOST_CATEGORIES for code in codes)
        and bool(_ensemble(stage.trees, len(stage.columns)))
    )


def _is_model(path: Path) -> bool:
    with path.open("rb") as stream:
        start = stream.read(40)
    return not start or b'{"vpematch_model"' in start


MODELS = Replaceable("a model", _is_model)
"""An empty file counts as one."""


def votes(verdict: Feature, vote: float) -> Floats:
    return np.where(np.asarray(verdict) > 0, vote, -vote)


def shifted(score: Floats, log_odds: Floats) -> Floats:
    weighted = score * np.exp(log_odds)
    result: Floats = weighted / (weighted + 1 - score)
    return result


def _checksum(stages: object, trees: str) -> int:
    return zlib.crc32((json.dumps(stages) + trees).encode())


@lru_cache(maxsize=16)
def _ensemble(trees: str, columns: int) -> Ensemble:
    return Ensemble(TreeTable.read(trees.removesuffix(LAST_LINE), columns))


@lru_cache(maxsize=16)
def _booster(trees: str) -> Booster:
    import lightgbm

    try:
        return lightgbm.Booster(model_str=trees)
    except lightgbm.basic.LightGBMError as error:
        raise InputError(f"LightGBM cannot read the model: {error}") from None
