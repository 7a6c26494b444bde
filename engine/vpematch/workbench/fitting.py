"""Checking the user's rules, fitting them and proposing more, in a worker."""

from pathlib import Path
from typing import NamedTuple

import vpematch
from vpematch import Fit, VpematchError
from vpematch.resources import is_bundled
from vpematch.workbench.showing import descriptions
from vpematch.workbench.versions import version_of
from vpematch.workbench.workspace import Data, Workspace


class Fitted(NamedTuple):
    fit: Fit
    text: str
    reads: dict[Path, str]
    """The version of each file that the rules read."""
    about: Data


def check(space: Workspace, text: str) -> tuple[Data, list[Path]]:
    """Which model these rules go by, and the user's other files that they read."""
    pack, source, refused = space.judging(text)
    model = {"source": source, "refused": refused, "threshold": pack.threshold}
    return {**model, "rules": list(pack.rules), "judges": pack.has_candidates}, list(
        _reads(space, text)
    )


def fit(space: Workspace, text: str) -> Fitted:
    pack, reads = space.rules(text), _reads(space, text)
    space.notes.clear()
    fitted = space.corpus.fit(pack, *_gold(space), subset=True)
    notes, rule = list(space.notes), pack.candidates.name if pack.candidates else None
    candidates = pack(space.corpus, rule=rule).count()
    about = {"candidates": candidates, "descriptions": descriptions(pack), "notes": notes}
    return Fitted(fitted.without_trees(), text, reads, about)


def suggest(space: Workspace, text: str) -> Data:
    labelled = space.corpus.labelled(*_gold(space), subset=True)
    found = vpematch.suggest(space.rules(text), labelled, jobs=space.jobs, progress=space.progress)
    return {"proposals": [own._asdict() for own in found]}


def induce(space: Workspace, text: str) -> Data:
    """The rules with the best additions made, features and a verdict among them."""
    pack, labelled = space.rules(text), space.corpus.labelled(*_gold(space), subset=True)
    made = vpematch.induce(labelled, pack=pack, jobs=space.jobs, progress=space.progress)
    return {"proposals": [own._asdict() for own in made.proposals], "text": made.text}


def _gold(space: Workspace) -> list[Path]:
    if not space.labels.files:
        raise VpematchError("there are no labels yet")
    return space.labels.files


def _reads(space: Workspace, text: str) -> dict[Path, str]:
    return {path: version_of(path) for path in space.rules(text).files if not is_bundled(path)}
