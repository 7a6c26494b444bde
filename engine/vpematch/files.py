"""Reading a user's small files, and the one way to write: never over an input, never in part."""

import os
import stat
import time
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, NamedTuple

from vpematch.errors import InputError, OutputError, VpematchError

Name = str | os.PathLike[str]
File = Name | int
"""A path, or the descriptor of an open file, such as 0 for standard input."""
STANDARD_OUTPUT = 1
TURN_SECONDS = 10
_drafts: dict[Path, int] = {}
"""Those being written, each with its process, since a fork inherits this."""


class Replaceable(NamedTuple):
    """The only files that some output may take the place of."""

    description: str
    holds: Callable[[Path], bool]


def read_text(
    path: Path,
    most: int = -1,
    refusal: Callable[[str, int | None], VpematchError] = lambda message, _: InputError(message),
) -> str:
    """Up to `most` characters of UTF-8. `refusal` is given a message and any line's number."""
    try:
        with path.open(encoding="utf-8-sig") as stream:
            return stream.read(most)
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise refusal(f"{path}:{line}: not UTF-8 text; save it as UTF-8", line) from None
    except OSError as error:
        raise refusal(f"{path}: {error.strerror}", None) from None


@contextmanager
def writing(
    name: Name, inputs: Collection[File] = (), over: Replaceable | None = None
) -> Iterator[BinaryIO]:
    """Open a file that the user has named, if `check_output` allows it.

    A regular file changes only once the block ends without an error, and keeps its permissions.
    A FIFO, a device or an open descriptor, such as /dev/stdout, is written through.
    """
    check_output(name, inputs, over)
    path = Path(name)
    if not _is_written_through(path):
        with replacing(path) as stream:
            yield stream
            check_output(name, over=over)  # A long job leaves time to edit the old file.
        return
    descriptor = _descriptor(path)
    # A copy of a descriptor goes on from the same place, where opening it anew would not.
    opened = os.open(path, os.O_WRONLY) if descriptor is None else os.dup(descriptor)
    with os.fdopen(opened, "wb") as stream:
        yield stream


def check_output(
    name: Name, inputs: Collection[File] = (), over: Replaceable | None = None
) -> None:
    """Refuse what `writing` would refuse. A long job calls this before it begins."""
    path = Path(name)
    refuse_inputs([name], inputs)
    if path.is_dir():
        raise OutputError(f"{name} is a folder; name a file")
    if _is_written_through(path):
        return
    if not path.exists():
        if not (folder := Path(os.path.realpath(path)).parent).is_dir():
            raise OutputError(f"{name}: no such folder")
        if not os.access(folder, os.W_OK):
            raise OutputError(f"{name}: this folder is read-only")
    elif over and not over.holds(path):
        raise OutputError(f"{name} exists and is not {over.description}, so it is not overwritten")
    elif not (os.access(path, os.W_OK) and path.stat().st_mode & 0o222):
        raise OutputError(f"{name} is read-only, so it is not overwritten")


def refuse_inputs(outputs: Iterable[File], inputs: Iterable[File]) -> None:
    """Links, hard or soft, are seen through, and neither file need exist yet."""
    names = {identity: name for name in outputs if (identity := _identity(name))}
    for identity in map(_identity, inputs if names else ()):
        if identity in names:
            name = "standard output" if names[identity] == STANDARD_OUTPUT else names[identity]
            raise OutputError(f"{name} is an input, so it is not overwritten")


def refuse_inside(name: Name, folders: Iterable[Name]) -> None:
    """For output that is itself a corpus, which the next search of a folder would count again."""
    path = Path(os.path.realpath(name))
    for folder in folders:
        if path.is_relative_to(os.path.realpath(folder)):
            raise OutputError(f"{name} would become part of {folder}; write elsewhere")


@contextmanager
def replacing(path: Path, mode: int = 0o666, durable: bool = True) -> Iterator[BinaryIO]:
    """Open a draft that takes the place of `path` once the block ends. `mode` is a new file's."""
    path = Path(os.path.realpath(path))
    draft = path.with_name(f".{path.name[:40]}.{os.urandom(6).hex()}.part")
    old = None
    with suppress(FileNotFoundError):
        old = path.stat()
        mode = old.st_mode & stat.S_IRWXU
    _drafts[draft] = os.getpid()
    try:
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as stream:
            yield stream
            stream.flush()
            if old:
                _copy_permissions(path, old, draft)
            if durable:
                os.fsync(stream.fileno())
        draft.replace(path)
    except OSError as error:
        if error.filename == str(draft):
            error.filename = str(path)
        raise
    finally:
        draft.unlink(missing_ok=True)
        del _drafts[draft]
    if durable:
        _save_listing(path.parent)


def remove_drafts() -> None:
    """For a process that is about to end in the middle of its work."""
    for draft, process in list(_drafts.items()):
        if process == os.getpid():
            draft.unlink(missing_ok=True)


@contextmanager
def revising(path: Path) -> Iterator[Replaceable]:
    """For reading a file and writing it back, which our processes then do in turn.

    Other programs wait for no turn, so the block is given the `over` that spares their changes.
    That is also all the protection if no turn comes, as when the lock's holder is suspended.
    """
    with ExitStack() as stack:
        with suppress(OSError, ImportError):  # Not every system can open a folder, or lock one.
            # A lock on the file itself would be lost when the file is replaced.
            folder = os.open(Path(os.path.realpath(path)).parent, os.O_RDONLY)
            stack.callback(os.close, folder)
            import fcntl

            deadline = time.monotonic() + TURN_SECONDS
            while time.monotonic() < deadline:
                with suppress(BlockingIOError):
                    fcntl.flock(folder, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    break
                time.sleep(0.005)
        before = path.read_bytes() if path.is_file() else b""
        yield Replaceable("as it was a moment ago", lambda own: own.read_bytes() == before)


def check_new_folder(path: Path) -> None:
    """Refuse what `new_folder` would refuse. A long job calls this before it begins."""
    if not path.is_dir():
        if os.path.lexists(path):
            raise OutputError(f"{path} exists and is no folder, so it is not overwritten")
        check_output(path)
    elif any(path.iterdir()):
        raise OutputError(f"{path} is not empty, so it is not overwritten; name a new folder")
    elif not os.access(path, os.W_OK):
        raise OutputError(f"{path}: this folder is read-only")


@contextmanager
def new_folder(path: Path) -> Iterator[Path]:
    """A draft, whose files become those of a new or empty folder once the block ends."""
    import shutil

    check_new_folder(path)
    is_there = path.is_dir()
    draft = (path if is_there else path.parent) / f".{os.urandom(6).hex()}.part"
    draft.mkdir()
    try:
        yield draft
        # A folder that exists must stay the same one, since a shell may be in it.
        for part in list(draft.iterdir()) if is_there else [draft]:
            part.rename(path / part.name if is_there else path)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def _copy_permissions(path: Path, old: os.stat_result, draft: Path) -> None:
    import shutil

    for owner in ((-1, old.st_gid), (old.st_uid, -1)) if os.name == "posix" else ():
        with suppress(OSError):
            os.chown(draft, *owner)
    with suppress(OSError):  # Some file systems have no permissions.
        if draft.stat().st_gid == old.st_gid:
            shutil.copystat(path, draft)  # Access lists too.
            os.utime(draft)
        else:  # What one group was allowed must not pass to another.
            draft.chmod(old.st_mode & (0o707 | old.st_mode << 3 & 0o070))


def _save_listing(folder: Path) -> None:
    """So that a new name outlasts a power cut too. Not every system can open a folder."""
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def _identity(file: File) -> object:
    """None for a terminal, a pipe, /dev/null and the like, where writing destroys nothing."""
    try:
        status = os.stat(file)  # noqa: PTH116
    except OSError:
        return None if isinstance(file, int) else os.path.realpath(file)
    is_shared = stat.S_IFMT(status.st_mode) in (stat.S_IFCHR, stat.S_IFSOCK, stat.S_IFIFO)
    return None if is_shared or not status.st_ino else (status.st_dev, status.st_ino)


def _is_written_through(path: Path) -> bool:
    return _descriptor(path) is not None or (path.exists() and not path.is_file())


def _descriptor(path: Path) -> int | None:
    """The N of /dev/fd/N, if the path is that or a link that leads there."""
    if not path.exists():
        return None
    while os.path.realpath(path.parent) != os.path.realpath("/dev/fd"):
        if not path.is_symlink():
            return None
        path = path.parent / path.readlink()
    return int(path.name)
