"""The files that the workbench was started with, which are all that it may write."""

from dataclasses import dataclass, replace
from pathlib import Path

from vpematch.errors import VpematchError
from vpematch.files import writing
from vpematch.language.imports import read_source
from vpematch.language.load import PACK_FILE, bundled_packs, find_packs, load_text
from vpematch.language.program import Program

STARTER = """\
# A pack names its candidates. Every other rule is evidence about them.
candidates wh_word

rule wh_word
  match /^W/ < (__ !< __)

rule last_word "nothing but punctuation follows"
  match __ !. /^\\w/

verdict last_word
"""


@dataclass(frozen=True)
class PackFile:
    """A pack in the editor. `path` is None for one that lives only in the page."""

    name: str
    path: Path | None = None
    writable: bool = False

    @classmethod
    def bundled(cls) -> list["PackFile"]:
        paths = bundled_packs()
        return [cls(path.parent.name, path, False) for path in paths]

    @classmethod
    def named(cls, spec: str | None) -> "PackFile":
        """A file or folder that does not exist yet is made on the first save."""
        if spec is None:
            return cls("rules")
        path = _locate(spec)
        own = path.resolve() not in [known.resolve() for known in bundled_packs()]
        name = path.resolve().parent.name if path.name == PACK_FILE else path.stem
        return cls(name, path, own)

    @property
    def model(self) -> Path | None:
        return self.path.with_suffix(".model") if self.path else None

    def text(self) -> str:
        return read_source(self.path).text if self.path and self.path.exists() else STARTER

    def load(self, text: str) -> Program:
        program = load_text(text, self.name, self.path.parent if self.path else Path())
        return replace(program, name=self.name)

    def imported(self, text: str) -> list[Path]:
        """The other files that these rules read. Rules with a mistake in them read none."""
        try:
            files = self.load(text).files
        except VpematchError:
            return []
        return [file for file in files if not self.path or file.resolve() != self.path.resolve()]

    def save(self, text: str, replaces: str) -> None:
        """`replaces` is what the page believes the file to hold."""
        if not self.writable or self.path is None:
            raise VpematchError("to save rules, start with --patterns and a file of your own")
        if self.text() not in (replaces, text):
            raise VpematchError(f"{self.path} was changed elsewhere; reload the page to see it")
        self.path.parent.mkdir(exist_ok=True)
        with writing(self.path) as stream:
            stream.write(text.encode())


def _locate(spec: str) -> Path:
    path = Path(spec)
    if path.is_dir() and not any(path.iterdir()):
        return path / PACK_FILE
    if path.exists() or spec in [pack.name for pack in PackFile.bundled()]:
        found = find_packs(spec)
        if len(found) > 1:
            raise VpematchError(f"{spec} holds {len(found)} pattern files; name one of them")
        if found[0].suffix.lower() != ".vpm":
            raise VpematchError(f"{spec}: the name of a pattern file ends in .vpm")
        return found[0]
    if not path.resolve().parent.is_dir():
        raise VpematchError(f"{path.parent}: no such folder")
    return path if path.suffix.lower() == ".vpm" else path / PACK_FILE
