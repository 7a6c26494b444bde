"""Looking into a file, to learn what it is."""

from vpematch.readers.formats import kind_by_content, split_extensions
from vpematch.readers.kinds import PROSE, UNKNOWN, Kind
from vpematch.stream.decoding import InputFile, sample, undecodable


class Opened:
    def __init__(self, source: InputFile, encoding: str) -> None:
        self.source, self._encoding = source, encoding
        self.sample = sample(source, encoding)
        self.is_empty = not self.sample.text.strip()
        extension = split_extensions(source.name)[0]
        kind = (
            Kind(source.format) if source.format else kind_by_content(self.sample.text, extension)
        )
        # What looks like nothing in particular may be prose in another encoding.
        is_garbled = kind == UNKNOWN or ("\0" in self.sample.text and kind.advice != "document")
        self.kind = PROSE if is_garbled and not self.sample.decodes and not kind.format else kind

    def is_marked_up(self, is_stray: bool) -> bool:
        from vpematch.readers.recognition import is_marked_up

        return is_marked_up(self.sample.text, self.kind.format, is_stray)

    def readable(self) -> InputFile:
        """The file with its format, unless it must be refused."""
        if not self.kind.format:
            raise self.kind.refusal(self.source.name)
        if not self.sample.decodes:
            raise undecodable(self.source, self._encoding)
        return self.source._replace(format=self.kind.format)
