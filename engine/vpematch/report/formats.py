"""The output formats by name. Each is imported only when it is used."""

from importlib import import_module
from typing import NamedTuple

from vpematch.errors import VpematchError
from vpematch.report import concordance
from vpematch.report.batch import Batch


class Format(NamedTuple):
    name: str
    colour: bool = False
    named: bool = True
    """Whether the concordance names each match's rule."""

    def header(self, batch: Batch) -> str:
        if self.name != "csv":
            return ""
        from vpematch.report import sheet

        return sheet.header(batch)

    def render(self, batch: Batch) -> str:
        style = concordance.TERMINAL if self.colour else concordance.PLAIN
        match self.name:
            case "text":
                return concordance.render(batch, style, self.named)
            case "jsonl":
                from vpematch.report import jsonl

                return jsonl.render(batch)
            case "csv":
                from vpematch.report import sheet

                return sheet.render(batch)
            case "trees" | "brackets":
                from vpematch.report import trees

                return (
                    trees.outlines(batch, style) if self.name == "trees" else trees.brackets(batch)
                )
            case "conllu" | "iob":
                writer = import_module(f"vpematch.report.{self.name}")
                return str(writer.render(batch.shard, batch.founds))
        raise VpematchError(f"there is no output format called {self.name!r}")
