"""Saving a new pack, with the files of the pack that it was made from."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from vpematch.api.packs import Pack
from vpematch.errors import OutputError, PatternError
from vpematch.files import new_folder, writing
from vpematch.language.load import PACK_FILE, load_file
from vpematch.learn.model import Model
from vpematch.resources import is_bundled


def companions(pack: Pack) -> dict[Path, bytes]:
    """The imports, word lists and later stages that a copy of it needs, by their places there."""
    folder, main = (
        pack.program.folder and pack.program.folder.resolve(),
        pack.path and pack.path.resolve(),
    )
    found = {}
    for file in pack.program.files:
        if file != main and folder and file.is_relative_to(folder):
            found[file.relative_to(folder)] = file.read_bytes()
        elif file != main and not is_bundled(file):
            raise OutputError(f"{file} is outside the folder of {pack.name}; move it there first")
    if Path(PACK_FILE) in found:
        raise OutputError(f"{pack.name} reads {PACK_FILE}, which is the name that its copy gets")
    if found and not _stands_alone({**found, Path(PACK_FILE): pack.program.text.encode()}):
        raise OutputError(
            f"a copy of {pack.name} would not find its files; name each by its path within the "
            "pack's folder, without links"
        )
    return found


def _stands_alone(contents: Mapping[Path, bytes]) -> bool:
    """Whether these files, in a folder of their own, load each other and only bundled ones."""
    from tempfile import TemporaryDirectory

    with TemporaryDirectory() as name, suppress(PatternError):
        _write(folder := Path(name).resolve(), contents)
        read = {file for file in load_file(folder / PACK_FILE).files if not is_bundled(file)}
        return read == {folder / place for place in contents}
    return False


def _write(folder: Path, contents: Mapping[Path, bytes]) -> None:
    for place, content in contents.items():
        (folder / place).parent.mkdir(parents=True, exist_ok=True)
        with writing(folder / place) as stream:
            stream.write(content)


def save_pack(folder: Path, texts: Mapping[str, str], model: Model, source: Pack) -> None:
    contents = companions(source)
    for name, text in texts.items():
        if Path(name) in contents:
            raise OutputError(f"{source.name} reads {name}, which the new pack needs as a name")
        contents[Path(name)] = text.encode(errors="replace")
    with new_folder(folder) as draft:
        _write(draft, contents)
        model.save((draft / PACK_FILE).with_suffix(".model"))
