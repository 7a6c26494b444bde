"""Tree patterns for corpora, with a learned reranker."""

from importlib import import_module

TYPE_CHECKING = False
if TYPE_CHECKING:
    from vpematch.api.caching import cache as cache
    from vpematch.api.checking import check as check
    from vpematch.api.corpus import Corpus as Corpus
    from vpematch.api.corpus import Rewritten as Rewritten
    from vpematch.api.inducing import Induced as Induced
    from vpematch.api.inducing import induce as induce
    from vpematch.api.inducing import suggest as suggest
    from vpematch.api.label_file import LabelFile as LabelFile
    from vpematch.api.learning import Fit as Fit
    from vpematch.api.learning import Scores as Scores
    from vpematch.api.learning import fit as fit
    from vpematch.api.learning import matrix as matrix
    from vpematch.api.learning import score as score
    from vpematch.api.matches import Match as Match
    from vpematch.api.packs import Pack as Pack
    from vpematch.api.packs import find_packs as find_packs
    from vpematch.api.packs import load as load
    from vpematch.api.proposing import Proposal as Proposal
    from vpematch.api.results import Results as Results
    from vpematch.api.rewriting import load_script as load_script
    from vpematch.errors import VpematchError as VpematchError
    from vpematch.learn.candidates import CandidateMatrix as CandidateMatrix
    from vpematch.learn.gold import Gold as Gold
    from vpematch.learn.model import Model as Model

_HOMES = {
    "CandidateMatrix": "learn.candidates",
    "Corpus": "api.corpus",
    "Fit": "api.learning",
    "Gold": "learn.gold",
    "Induced": "api.inducing",
    "LabelFile": "api.label_file",
    "Match": "api.matches",
    "Model": "learn.model",
    "Pack": "api.packs",
    "Proposal": "api.proposing",
    "Results": "api.results",
    "Rewritten": "api.corpus",
    "Scores": "api.learning",
    "VpematchError": "errors",
    "cache": "api.caching",
    "check": "api.checking",
    "find_packs": "api.packs",
    "fit": "api.learning",
    "induce": "api.inducing",
    "load": "api.packs",
    "load_script": "api.rewriting",
    "matrix": "api.learning",
    "score": "api.learning",
    "suggest": "api.inducing",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> object:
    """Imported on first use, so that the command can set NumPy up before it loads."""
    if name not in _HOMES:
        raise AttributeError(f"module 'vpematch' has no attribute {name!r}")
    return getattr(import_module(f"vpematch.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
