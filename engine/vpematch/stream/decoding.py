"""A file's bytes as blocks of text that each hold whole sentences."""

import codecs
import os
import threading
import weakref
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from importlib import import_module
from io import BytesIO
from itertools import chain
from typing import BinaryIO, NamedTuple

from vpematch import limits
from vpematch.errors import InputError, LimitError
from vpematch.readers.base import OPENING_CHARS, Block, Reader, count_line_ends

STANDARD_INPUT = "-"
GZIP_START = b"\x1f\x8b"
MARK = "\ufeff"
CHUNK_BYTES = 1 << 20
COPIED_ANYWAY = 16 << 20
"""So much of a pipe is held in memory."""


class Pipe:
    """Input that can be read only once, copied to a temporary file for any later pass."""

    def __init__(self, name: str, content: Iterable[bytes] | None = None) -> None:
        """With `content`, it is that which is copied, at once, and the name is only a name."""
        from tempfile import SpooledTemporaryFile

        is_standard = name == STANDARD_INPUT
        self._pipe: BinaryIO = BytesIO()
        if content is None:
            # Unbuffered, or a thread waiting on it would hold a lock that Python needs to exit.
            self._pipe = open(0 if is_standard else name, "rb", 0, closefd=not is_standard)  # noqa: SIM115
        self._copy = SpooledTemporaryFile(COPIED_ANYWAY)  # noqa: SIM115
        for file in (self._pipe, self._copy):
            weakref.finalize(self, file.close)
        self.size = sum(map(self._copy.write, content or ()))
        """0 where it is not known."""
        self.name, self._bytes_read, self._lock = name, self.size, threading.Lock()
        self.is_copying = True

    def read_at(self, offset: int, size: int) -> bytes:
        with self._lock:
            if offset < self._bytes_read:
                self._copy.seek(offset)
                if chunk := self._copy.read(size):
                    return chunk
                raise InputError(f"{self.name}: a pipe cannot be read again; save it to a file")
            if self._pipe.closed or not (chunk := self._pipe.read(size)):
                self._pipe.close()
                return b""
            self._bytes_read += len(chunk)
            if self.is_copying or self._bytes_read <= COPIED_ANYWAY:
                self._copy.seek(offset)
                self._copy.write(chunk)
            return chunk


class InputFile(NamedTuple):
    name: str
    format: str = ""
    compression: str | None = None
    size: int = 0
    stamp: tuple[int, int, int, int] | None = None
    """A file's device, inode, modification time and change time."""
    pipe: Pipe | None = None


class Sample(NamedTuple):
    """The start of a file, enough to tell its format."""

    text: str
    """With U+FFFD for whatever does not decode."""
    decodes: bool
    is_binary: bool
    """Whether it is unlikely to be text in any encoding."""
    is_all: bool


def sample(source: InputFile, encoding: str) -> Sample:
    start = b""
    with closing(_chunks(source, OPENING_CHARS)) as chunks:
        for chunk, _ in chunks:
            start += chunk
            if len(start) >= OPENING_CHARS:
                break
    start, is_all = start[:OPENING_CHARS], len(start) < OPENING_CHARS
    try:
        text = _decoder(encoding, "strict").decode(start, final=is_all)
        decodes = "\0" not in text
    except UnicodeError:
        text, decodes = start.decode(encoding, "replace"), False
    is_binary = "\0" in text and not start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    return Sample(text.removeprefix(MARK), decodes, is_binary, is_all)


class ByteRange(NamedTuple):
    """A block of a UTF-8 file, whose text is left there for the worker that will read it."""

    source: InputFile
    block: Block
    """Its `first_char` counts bytes."""
    size: int
    inode: int
    """Of the file that was cut. An editor saves by giving another file its name."""

    def decoded(self) -> Block:
        with _reported(self.source), open(self.source.name, "rb") as file:  # noqa: PTH123
            file.seek(self.block.first_char)
            content = file.read(self.size)
            if (len(content), os.fstat(file.fileno()).st_ino) != (self.size, self.inode):
                raise changed_meanwhile(self.source)
        try:
            text = content.decode()
        except UnicodeError:
            raise undecodable(self.source, "utf-8") from None
        return replace(self.block, text=text if self.block.first_char else text.lstrip(MARK))


def has_byte_ranges(source: InputFile, encoding: str) -> bool:
    _decoder(encoding, "strict")  # Refuses an unknown name.
    is_utf8 = codecs.lookup(encoding).name in ("utf-8", "utf-8-sig")
    return is_utf8 and not source.pipe and not source.compression


def byte_ranges(source: InputFile, reader: Reader) -> Iterator[tuple[ByteRange, int]]:
    """Each with where it ends. Latin-1 has a character for each byte, and takes no decoding."""
    with _reported(source), open(source.name, "rb") as file:  # noqa: PTH123
        start, inode = file.read(4 * OPENING_CHARS), os.fstat(file.fileno()).st_ino
    opening = start.decode("utf-8-sig", "replace")[:OPENING_CHARS]
    for block, position, _ in blocks(source, reader, "utf-8", as_bytes=True):
        bare = replace(block, text="", file_opening=opening)
        yield ByteRange(source, bare, len(block.text), inode), position


def blocks(
    source: InputFile, reader: Reader, encoding: str, as_bytes: bool = False
) -> Iterator[tuple[Block, int, bool]]:
    """At least one block: each with about where in the file it ends, and whether it is all."""
    texts: list[str] = []
    line, char, reach, opening = 1, 0, reader.shard_chars, ""
    mark, start = "", b""
    for more, position, chars_read, start in _texts(source, encoding, as_bytes):
        texts.append(more)
        mark = MARK if start.startswith(codecs.BOM_UTF8) and not char else ""
        # Half as much again must follow, so that a file never ends in a scrap.
        while chars_read - char > reach * 3 // 2:
            text = "".join(texts)
            opening = opening or text[:OPENING_CHARS]
            cut = reader.last_break(text[:reach], opening)
            cut += cut > 0 and text[cut - 1 : cut + 1] == "\r\n"
            reach = reader.shard_chars if cut else _further(reach, f"{source.name}:{line}")
            texts = [text[cut:]]
            if cut:
                block = Block(source.name, text[:cut], line, char, opening, mark, start)
                line, char, mark = line + count_line_ends(block.text), char + cut, ""
                yield block, position * char // chars_read, False
    last = Block(source.name, "".join(texts), line, char, opening, mark, start)
    yield last, source.size, char == 0


def _further(reach: int, place: str) -> int:
    if reach >= limits.UNBROKEN_CHARS:
        raise LimitError(
            f"{place}: no sentence ends within the limit of {limits.UNBROKEN_CHARS:,} characters"
        )
    return min(reach * 2, limits.UNBROKEN_CHARS)


def _texts(
    source: InputFile, encoding: str, as_bytes: bool
) -> Iterator[tuple[str, int, int, bytes]]:
    """Each with the bytes and characters read so far, and the file's first bytes."""
    decoder, chars, start = _decoder("latin-1" if as_bytes else encoding, "strict"), 0, b""
    for chunk, position in chain(_chunks(source, CHUNK_BYTES), [(b"", source.size)]):
        try:
            text = decoder.decode(chunk, final=not chunk)
        except UnicodeError:
            raise undecodable(source, encoding) from None
        if "\0" in text:
            raise undecodable(source, encoding)
        start += chunk[: len(codecs.BOM_UTF32) - len(start)]
        text = text if chars else text.removeprefix(MARK)
        chars += len(text)
        if text or not chars:
            yield text, position, chars, start


def undecodable(source: InputFile, encoding: str) -> InputError:
    """Lines are counted only now, by reading again, so that good files do not pay for it."""
    codecs.register_error("vpematch-nul", lambda error: ("\0", getattr(error, "end", 0)))
    decoder, line, before = _decoder(encoding, "vpematch-nul"), 1, ""
    with suppress(UnicodeError):  # UTF-16 with no byte-order mark.
        for chunk, _ in _chunks(source, CHUNK_BYTES):
            text, fault, _ = decoder.decode(chunk).partition("\0")
            line += count_line_ends(before + text) - count_line_ends(before)
            before = text[-1:]
            if fault:
                break
    if source.pipe and source.pipe.read_at(0, 2) == GZIP_START:
        return InputError(f"{source.name}: this is compressed; pipe it through gunzip first")
    return InputError(
        f"{source.name}:{line}: this is not {encoding.removesuffix('-sig').upper()} text; "
        "if it is text, name its encoding, as in --encoding latin-1 or --encoding utf-16"
    )


def changed_meanwhile(source: InputFile) -> InputError:
    return InputError(f"{source.name}: this file changed while it was read")


@contextmanager
def _reported(source: InputFile) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"{source.name}: {error.strerror or error}") from None


def _decoder(encoding: str, errors: str) -> codecs.IncrementalDecoder:
    try:
        "".encode(encoding)  # Refuses codecs that are not for text, such as zip.
        return codecs.getincrementaldecoder(encoding)(errors)
    except LookupError:
        raise InputError(f"--encoding: there is no text encoding {encoding!r}") from None


def _chunks(source: InputFile, size: int) -> Generator[tuple[bytes, int], None, None]:
    """Bytes, decompressed, each with the position reached in the file."""
    with _reported(source):
        if source.pipe:
            offset = 0
            while chunk := source.pipe.read_at(offset, size):
                offset += len(chunk)
                yield chunk, 0
            return
        with open(source.name, "rb", 0) as file:  # noqa: PTH123
            if source.compression:
                yield from _decompressed(source.name, file, source.compression, size)
                return
            while chunk := file.read(min(size, source.size + 4096)):
                yield chunk, file.tell()


def _decompressed(name: str, file: BinaryIO, module: str, size: int) -> Iterator[tuple[bytes, int]]:
    import lzma
    import zlib

    try:
        with import_module(module).open(file) as stream:
            while chunk := stream.read(size):
                if stream.tell() > max(limits.EXPANSION_FREE_BYTES, limits.EXPANSION * file.tell()):
                    raise LimitError(f"{name}: expands past the limit of {limits.EXPANSION}-fold")
                yield chunk, file.tell()
    except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
        raise InputError(f"{name}: cannot be decompressed: {error}") from None
