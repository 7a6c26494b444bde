"""The owner of the model: the file beside the pack, and any fit that has been made since."""

from collections.abc import Collection
from pathlib import Path
from typing import Any

from vpematch import Fit, Model, VpematchError
from vpematch.files import File
from vpematch.workbench.fitting import Fitted
from vpematch.workbench.versions import ABSENT, version_of
from vpematch.workbench.workspace import Data


class ModelKeeper:
    """An unsaved fit outranks the file. A saved one lasts only until the file is replaced.

    `look` must come before anything else, and one thread at a time may use it.
    """

    def __init__(self, path: Path | None) -> None:
        self.path = path
        self.model: Model | None = None
        """The fit's, with the stages that it takes over from the file."""
        self.file_version = ""
        self.is_saved = False
        self._fitted: Fitted | None = None
        self._serial = 0
        self.basis: dict[str, str] = {}
        """The versions of the labels and the corpus when the fit began, by what to call them."""
        self._replaces = self._written = ""
        """Versions: of the file when the fit began, and of what was last saved."""
        self._lost: list[str] = []

    def look(self) -> None:
        version, before = version_of(self.path), self.file_version
        self.file_version = version
        if version != before and self._fitted:
            self._hold(None if self.is_saved and version != ABSENT else self._fitted)

    def take(self, fitted: Fitted, basis: dict[str, str], replaces: str) -> None:
        earlier = self.model or self._in_file()
        before = earlier and next(iter(earlier.stages.values())).threshold
        self.basis, self._replaces = basis, replaces
        self._hold(fitted._replace(about={**fitted.about, "threshold_before": before}))

    def set_threshold(self, value: float) -> None:
        fitted = self._need_fit()
        self._hold(fitted._replace(fit=fitted.fit.with_threshold(value)))

    def discard(self) -> None:
        self._hold(None)

    def save(self, inputs: Collection[File], over: str) -> bool:
        """Unless that would destroy something. `over` is a version that the user has given up."""
        if not (self.model and self.path) or (self._obstacle() and over != self.file_version):
            return False
        self.model.save(self.path, inputs)
        self.file_version = self._written = version_of(self.path)
        self.is_saved, self._lost = True, []
        return True

    def status(self, basis: dict[str, str]) -> Data:
        """`basis` is as it is now."""
        status = {"version": f"{self._serial} {self.file_version}", "file": self.file_version}
        if not self._fitted:
            return {**status, "fit": None}
        changed = [p.name for p, then in self._fitted.reads.items() if version_of(p) != then]
        fit = {"serial": self._serial, "text": self._fitted.text, "saved": self.is_saved}
        fit |= {"changed": changed + [name for name in basis if basis[name] != self.basis[name]]}
        return {**status, "fit": {**fit, "obstacle": self._obstacle()}}

    def report(self) -> tuple[Fit, Data]:
        fitted = self._need_fit()
        kept = _only_in(self.model, fitted.fit.model)
        return fitted.fit, {**fitted.about, "kept": kept}

    def held_out(self) -> dict[Any, float]:
        """Each labelled candidate's score from a model that had not seen its label."""
        if not self._fitted:
            return {}
        matrix = self._fitted.fit.matrix()
        sites, rows = matrix.sites(), matrix.table("site", "score")
        order = rows["score"].argsort()  # So that the best of rivals comes last.
        own = (sites[name][rows["site"][order]].tolist() for name in ("file", "sentence", "node"))
        return dict(zip(zip(*own, strict=True), rows["score"][order].tolist(), strict=True))

    def _hold(self, fitted: Fitted | None) -> None:
        old = self._in_file() if fitted else None
        self.model = fitted and (fitted.fit.completed_by(old) if old else fitted.fit).model
        self._lost = [f"its {name} stage" for name in _only_in(old, self.model)]
        if fitted and not old and self.file_version != ABSENT:
            self._lost = ["what it holds, which cannot be read"]
        self._fitted, self._serial, self.is_saved = fitted, self._serial + 1, False

    def _obstacle(self) -> str:
        if self.file_version not in (self._replaces, self._written, ABSENT):
            return "was changed elsewhere after this fit began"
        return f"would lose {' and '.join(self._lost)}" if self._lost else ""

    def _in_file(self) -> Model | None:
        try:
            return Model.load(self.path) if self.path and self.file_version != ABSENT else None
        except VpematchError:
            return None

    def _need_fit(self) -> Fitted:
        if self._fitted is None:
            raise VpematchError("fit a model first")
        return self._fitted


def _only_in(one: Model | None, other: Model | None) -> list[str]:
    """The names of the stages that the other lacks."""
    keys = [key for key in one.stages if key not in other.stages] if one and other else []
    return [key.removeprefix("then ") for key in keys]
