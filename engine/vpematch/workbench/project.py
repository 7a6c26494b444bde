"""The files that the workbench was started with, which are all that it may write."""

from dataclasses import dataclass
from pathlib import Path

from vpematch import Pack, VpematchError, find_packs, load
from vpematch.files import read_text, writing
from vpematch.resources import is_bundled

PACK_FILE = "pack.vpm"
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
        paths = find_packs()
        return [cls(path.parent.name, path, False) for path in paths]

    @classmethod
    def named(cls, spec: str | None) -> "PackFile":
        """A file or folder that does not exist yet is made on the first save."""
        if spec is None:
            return cls("rules")
        path = _locate(spec)
        name = path.resolve().parent.name if path.name == PACK_FILE else path.stem
        return cls(name, path, not is_bundled(path))

    @property
    def model(self) -> Path | None:
        return self.path.with_suffix(".model") if self.path else None

    def text(self) -> str | None:
        """None while there is no such file."""
        return read_text(self.path) if self.path and self.path.exists() else None

    def load(self, text: str) -> Pack:
        """Without a model."""
        if self.path and not self.writable and text == self.text():
            return load(self.path, rules_only=True)  # A bundled file is kept ready.
        return load(text, name=self.name, folder=self.path.parent if self.path else Path())

    def imported(self, text: str) -> list[Path]:
        """The other files that these rules read. Rules with a mistake in them read none."""
        try:
            files = self.load(text).files
        except VpematchError:
            return []
        return [file for file in files if not self.path or file.resolve() != self.path.resolve()]

    def neighbours(self) -> list[Path]:
        """The pattern files that it could import. Rules with a mistake do not say which they do."""
        beside = self.path.parent.glob("*.vpm") if self.path and self.writable else ()
        return [path.resolve() for path in beside if path != self.path]

    def save(self, text: str, replaces: str | None) -> None:
        """`replaces` is the file's text as the page loaded it."""
        if not self.writable or self.path is None:
            raise VpematchError("to save rules, start with --patterns and a file of your own")
        if (now := self.text()) == text:
            return
        if now not in (replaces, None):
            raise VpematchError(f"{self.path} was changed elsewhere")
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
