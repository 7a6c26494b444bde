"""The corpus and its labels, which are read again when one of the corpus's files changes."""

import zlib
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from vpematch import Corpus, LabelFile, VpematchError
from vpematch.files import File
from vpematch.workbench.project import PackFile
from vpematch.workbench.versions import stamp_of
from vpematch.workbench.workspace import Workspace

UNREADABLE = "unreadable"


class Material:
    """`look` must come before anything else, and one thread at a time may use it."""

    def __init__(
        self,
        open_corpus: Callable[[], Corpus],
        gold: Sequence[str],
        packs: Sequence[PackFile],
        jobs: int | None,
    ) -> None:
        self._open, self._gold, self._packs, self._jobs = open_corpus, gold, packs, jobs
        self._stamps: dict[Path, str] = {}
        """Of every file that the corpus has had, since an editor may take one away for a moment."""
        self.inputs: list[File] = []
        self._read()

    def look(self) -> None:
        now = {path: stamp_of(path) for path in self._stamps}
        if now != self._stamps:
            self._stamps, self.version = now, UNREADABLE
            with suppress(VpematchError, OSError):  # `check` tells of it.
                self._read()

    def check(self, version: str = "") -> None:
        """Refuse work on a corpus that cannot be read, or that is no longer at this version."""
        if self.version == UNREADABLE:
            self._read()  # What was wrong may lie in a file that is not watched, and be mended.
        if version not in ("", self.version):
            raise VpematchError("the corpus has changed since this was shown")

    def _read(self) -> None:
        if any(isinstance(file, int) or Path(file).is_fifo() for file in self.inputs):
            raise VpematchError("the corpus has changed, and a pipe cannot be read again; restart")
        corpus = self._open()
        files = (Path(file) for file in corpus.inputs if not isinstance(file, int))
        self._stamps |= {path: stamp_of(path) for path in files if path.is_file()}
        labels = LabelFile(corpus, *self._gold)
        whole = Corpus(corpus, jobs=self._jobs)  # All in memory, to be sent to the worker.
        self.inputs, self.labels = corpus.inputs, labels
        self.version = f"{zlib.crc32(ascii(self._stamps).encode()):x}"
        self.about = {**whole.size(), "vocabulary": whole.vocabulary()}
        self.workspace = partial(Workspace, whole, labels, self._packs, self._jobs)
