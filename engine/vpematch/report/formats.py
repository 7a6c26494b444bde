"""The output formats by name. Each is imported only when it is used."""

from importlib import import_module
from typing import NamedTuple

from vpematch.errors import VpematchError
from vpematch.report import concordance
from vpematch.report.batch import Batch
from vpematch.report.escapes import encoded

SLICE = 50_000
BY_SENTENCE = ("trees", "conllu", "iob")


class Format(NamedTuple):
    name: str
    colour: bool = False
    named: bool = True
    """Whether the concordance names each match's rule."""

    def header(self, batch: Batch) -> str:
        if self.name != "csv":
            return ""
        from vpematch.report import csv

        return csv.header(batch)

    def parts(self, batch: Batch) -> list[bytes]:
        """Made a slice at a time, since making lines takes far more room than they fill."""
        is_whole = len(batch) <= SLICE or self.name in BY_SENTENCE
        slices = (batch.slice(top, top + SLICE) for top in range(0, len(batch), SLICE))
        return [encoded(self.render(part)) for part in ([batch] if is_whole else slices)]

    def render(self, batch: Batch) -> str:
        style = concordance.TERMINAL if self.colour else concordance.PLAIN
        match self.name:
            case "text":
                return concordance.render(batch, style, self.named)
            case "jsonl":
                from vpematch.report import jsonl

                return jsonl.render(batch)
            case "csv":
                from vpematch.report import csv

                return csv.render(batch)
            case "trees" | "brackets":
                from vpematch.report import trees

                return (
                    trees.outlines(batch, style) if self.name == "trees" else trees.brackets(batch)
                )
            case "conllu" | "iob":
                writer = import_module(f"vpematch.report.{self.name}")
                return str(writer.render(batch.shard, batch.founds))
        raise VpematchError(f"there is no output format called {self.name!r}")
