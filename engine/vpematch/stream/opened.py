"""Looking into a file, to learn what it is."""

from vpematch.readers.base import ReadOptions
from vpematch.readers.formats import (
    RECORD_EXTENSIONS,
    kind_by_content,
    reader_for,
    split_extensions,
)
from vpematch.readers.kinds import PROSE, UNKNOWN, Kind
from vpematch.stream.decoding import InputFile, blocks, sample, undecodable


class Opened:
    def __init__(self, source: InputFile, options: ReadOptions) -> None:
        self.source, self._encoding = source, options.encoding
        self.sample = sample(source, options.encoding)
        self.is_empty = not self.sample.text.strip()
        self._extension = split_extensions(source.name)[0]
        kind = Kind(source.format)
        if not source.format:
            kind = kind_by_content(self.sample.text, self._extension, options)
        # What looks like nothing in particular may be prose in another encoding.
        is_garbled = kind == UNKNOWN or ("\0" in self.sample.text and kind.advice != "document")
        self.kind = PROSE if is_garbled and not self.sample.decodes and not kind.format else kind

    def is_marked_up(self, is_stray: bool, to_the_end: bool) -> bool:
        from vpematch.readers.recognition import is_marked_up

        if is_marked_up(self.sample.text, self.kind.format, is_stray):
            return True
        if not to_the_end or self.sample.is_all or not self.sample.decodes:
            return False
        parts = blocks(self.source, reader_for(self.kind.format), self._encoding)
        return any(is_marked_up(block.text, self.kind.format, False) for block, _, _ in parts)

    def readable(self) -> InputFile:
        """The file with its format, unless it must be refused."""
        format_name = self.kind.format
        # The reader of records can say which columns there are.
        if not format_name and not self.kind.is_result:
            format_name = RECORD_EXTENSIONS.get(self._extension, "")
        if not format_name:
            raise self.kind.refusal(self.source.name)
        if not self.sample.decodes:
            raise undecodable(self.source, self._encoding)
        return self.source._replace(format=format_name)
