"""Finding and reading pattern files, and the files that they name."""

import re
from pathlib import Path

from vpematch import limits
from vpematch.errors import PatternError
from vpematch.files import read_text
from vpematch.language import syntax as s
from vpematch.language.diagnostics import Diagnostics
from vpematch.language.patterns import fold
from vpematch.language.source import Source, error_at

IMPORTED = ("feature", "tally", "measure")
"""The lines that an import brings, beside word sets, macros and rules."""
FAR_REACHING = ("import", "candidates", "group")
"""If one of these lines is lost to an error, there is no telling which names the file has."""


def read_source(path: Path, limit: int = limits.PATTERN_CHARACTERS) -> Source:
    """It stops just past the limit, for the caller to refuse."""
    return Source(str(path), read_text(path, limit + 1, PatternError))


def locate(name: str, folder: Path | None, bundled: Path) -> Path:
    """A pattern file: beside the one that names it, or else among the bundled ones."""
    if name.lower().endswith(".vpm") and name.isprintable():
        for base in filter(None, (folder, bundled)):
            if len(name) < 250 and (base / name).is_file():
                return base / name
    hint = "name a .vpm file beside this one, or a bundled one such as english.vpm"
    raise error_at(name, "there is no such pattern file", hint)


class Expansion:
    """A file's statements, with those that its imports bring in their place."""

    def __init__(
        self, source: Source, folder: Path | None, bundled: Path, diagnostics: Diagnostics
    ) -> None:
        self.statements: list[s.Statement] = []
        self.files: set[Path] = set()
        """The imports and word lists that were read."""
        self.needed: list[str] = []
        """An import leaves its `needs` behind, but their rules must not become columns."""
        self._bundled, self._diagnostics = bundled, diagnostics
        self._read(source, folder, (Path(source.file).resolve(),))

    def _read(self, source: Source, folder: Path | None, importers: tuple[Path, ...]) -> None:
        from vpematch.language.parser import parse_file

        statements, errors = parse_file(source)
        if errors:
            self._diagnostics.add(PatternError.of(list(errors)))
        for line in statements:
            for part in (line, *line.parts) if errors else ():
                if isinstance(part, s.Unreadable):
                    self._diagnostics.excused.update(re.findall(r"\w+", part.text))
                    self._diagnostics.excuses_all |= part.keyword in FAR_REACHING
            match line:
                case s.FileLine(keyword="import"):
                    self._import(line.path, folder, importers)
                    continue
                case s.WordSet(path=str(path)):
                    with self._diagnostics:
                        line = line.but(listed=self._word_list(path, folder))
                case s.NamesLine(keyword="needs"):
                    self.needed += line.names
            is_shared = isinstance(line, s.KeywordLine) and line.keyword in IMPORTED
            if len(importers) == 1 or is_shared or isinstance(line, s.Definition):
                self.statements.append(line)

    def _import(self, name: str, folder: Path | None, importers: tuple[Path, ...]) -> None:
        try:
            path = locate(name, folder, self._bundled)
            if (real := path.resolve()) in importers:
                raise error_at(name, "these files import each other")
            if len(importers) > limits.REFERENCE_NESTING:
                problem = f"imports are nested past the limit of {limits.REFERENCE_NESTING}"
                raise error_at(name, problem)
            if real not in self.files:
                self.files.add(real)
                self._read(read_source(path), path.parent, (*importers, real))
        except PatternError as error:
            self._diagnostics.excuses_all = True
            self._diagnostics.add(error)

    def _word_list(self, name: str, folder: Path | None) -> frozenset[str]:
        # A stranger's pack must not read files from elsewhere on the machine.
        is_name = name.isprintable() and len(name) < 250
        path = (folder / name).resolve() if folder and is_name else None
        if not (folder and path and path.is_relative_to(folder.resolve()) and path.is_file()):
            hint = "it lies in the pattern file's folder"
            raise error_at(name, "there is no such word list", hint)
        self.files.add(path)
        text = read_source(path, limit := limits.WORD_LIST_CHARACTERS).text
        if len(text) > limit:
            raise error_at(name, f"longer than the limit of {limit:,} characters")
        lines = (" ".join(line.split()) for line in fold(text).split("\n"))
        return frozenset(line for line in lines if line and not line.startswith("#"))
