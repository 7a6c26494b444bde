"""What a file seems to be."""

from typing import NamedTuple

from vpematch.corpus.tables import load_table
from vpematch.errors import InputError


class Kind(NamedTuple):
    """What a file seems to be: a format that we read, or else one that we can name."""

    format: str = ""
    name: str = ""
    advice: str = "unknown"
    is_result: bool = False
    is_paperwork: bool = False

    def refusal(self, file: str) -> InputError:
        advice = load_table("formats")["advice"][self.advice]
        return InputError(
            f"{file}: this seems to be {self.name}, which vpematch does not read; {advice}. "
            "If it is prose after all, add --from text"
        )


PROSE = Kind("text")
UNKNOWN = Kind(name="annotation or data of an unknown kind")
