"""Saving a new pack, with the files of the pack that it was made from."""

from collections.abc import Mapping
from pathlib import Path

from vpematch.api.packs import Pack
from vpematch.errors import OutputError
from vpematch.files import new_folder, writing
from vpematch.language.load import PACK_FILE
from vpematch.learn.model import Model
from vpematch.resources import is_bundled


def companions(pack: Pack) -> dict[Path, Path]:
    """The imports, word lists and later stages that a copy of it needs, by their places there."""
    folder, main = (
        pack.program.folder and pack.program.folder.resolve(),
        pack.path and pack.path.resolve(),
    )
    found = {}
    for file in pack.program.files:
        if file != main and folder and file.is_relative_to(folder):
            found[file.relative_to(folder)] = file
        elif file != main and not is_bundled(file):
            raise OutputError(f"{file} is outside the folder of {pack.name}; move it there first")
    if Path(PACK_FILE) in found:
        raise OutputError(f"{pack.name} reads {PACK_FILE}, which is the name that its copy gets")
    return found


def save_pack(folder: Path, texts: Mapping[str, str], model: Model, source: Pack) -> None:
    contents = {place: file.read_bytes() for place, file in companions(source).items()}
    contents |= {Path(name): text.encode(errors="replace") for name, text in texts.items()}
    with new_folder(folder) as draft:
        for place, content in contents.items():
            (draft / place).parent.mkdir(parents=True, exist_ok=True)
            with writing(draft / place) as stream:
                stream.write(content)
        model.save((draft / PACK_FILE).with_suffix(".model"))
