"""Tree patterns for corpora, with a learned reranker."""

from importlib import import_module

TYPE_CHECKING = False
if TYPE_CHECKING:
    from vpematch.api.corpus import Corpus
    from vpematch.api.matches import Match
    from vpematch.api.results import Results
    from vpematch.errors import VpematchError

__all__ = ["Corpus", "Match", "Results", "VpematchError"]

_HOMES = {
    "Corpus": "api.corpus",
    "Match": "api.matches",
    "Results": "api.results",
    "VpematchError": "errors",
}


def __getattr__(name: str) -> object:
    """Imported on first use, so that the command can set NumPy up before it loads."""
    if name not in _HOMES:
        raise AttributeError(f"module 'vpematch' has no attribute {name!r}")
    return getattr(import_module(f"vpematch.{_HOMES[name]}"), name)
