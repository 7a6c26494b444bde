"""Which of a folder's files are its corpus. A note tells of all the others."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from itertools import islice

from vpematch.errors import InputError
from vpematch.readers import RECORD_FORMATS
from vpematch.readers.base import ReadOptions
from vpematch.readers.formats import EXTENSIONS, MAY_BE_RECORDS, split_extensions
from vpematch.readers.kinds import PROSE, UNKNOWN
from vpematch.readers.tags import is_known
from vpematch.stream.decoding import InputFile
from vpematch.stream.opened import Opened

NAMES_IN_NOTE = 3
MOST_STRAYS = 20
"""So many files with one of a corpus's extensions are not there by chance."""
NEARLY_ALL = 0.9
FEW_CHARS = 500
CAPITALS = r"[A-Z]{2,}"
# "changes.txt" and "02_license.txt" may well be chapters.
PAPERWORK = (
    r"0*[_-]?(?:(?i:read_?me(?:[_-]\w+)?|licen[cs]e|changelog|makefile|manifest|bagit|nohup"
    r"|(?:check|md5|sha\d+)sums?)|LICEN[CS]E[_-][\w-]+"
    r"|AUTHORS|CHANGES|CITATION|CONTENTS|CONTRIBUTING|COPYING|COPYRIGHT|INSTALL|NOTICE|VERSION)"
    r"(?:\..*)?|.*(?:\.md5|\.sha\d+|:Zone\.Identifier)"
)
ASIDE = (
    r"(?i)(?:notes?|todo|about|info|description|sources?|metadata|index|changes|copying|copyright"
    r"|citation|credits|authors|contents)(?:\..*)?"
)
"""Such files are read with other prose, but are no sign that a folder is one of prose."""
RESULT = ("result", "hits", "match", "found", "out")
"""How the names of saved results often begin."""
WORD = r"\n(?:\d++\t)?([^\s#]++)"
"""The word of a row of CoNLL-U or IOB."""
BACKUP = (
    r"(?i).*(?:~|,v|\.(?:ba[ck]?k?|bku?p|backup|old|orig|prev|rej|(?:auto)?save|sw[op]|tmp|part"
    r"|crdownload))|#.*#|~\$.*"
)
BACKUP_FOLDER = r"(?i)(?:^|[/\\])_?(?:backups?[\d_ -]*|bak|CVS|RCS)[/\\]"
COPY_MARK = (
    r"(?i)^(?:(?:copy|backup) of |backup[_-]|~)"
    r"|(?:[ ._-]+(?:(?:copy|[ck]opi[ae])(?: ?\d+| \(\d+\))?"
    r"|old|(?:bak|backup)[\d_-]*|orig(?:inal)?|checkpoint|sync-conflict[\w-]*)|~| ?\(\d+\)"
    r"| \([^()]*(?:copy|conflict)[^()]*\))(?=\.[^.]*$|$)|\.(?:gz|bz2|xz)$"
)
"""What the name of a copy has that the original's lacks."""
COPY_SIGNS = "( ~ copy opi old bak backup orig checkpoint conflict cvs rcs"
"""Each backup that keeps a corpus's extension has one of these in its path."""
SUFFIXED_COPY = (
    rf"(.+(?:{'|'.join(map(re.escape, EXTENSIONS))}))[._-].+"
    r"|(.+\.txt)[._-](?:r?\d[\d_-]*|(?:bak|old|backup)\w*|new|mine)"
)
"""Anything may follow a corpus's extension, but `a.txt.pos` and `a.txt.fr` are no copies."""
MEDIA = (
    r"\.(?:7z|cff|cfg|db|dtd|exe|flac|gif|ico|ini|jar|jpe?g|log|model|mp[34]|ogg|png|pyc|r|t2c|tar"
    r"|tgz|tiff?|wav|xsd|xslt?|bib|css|docx?|epub|ipynb|js|odt|pdf|py|rtf|sh|svg|tex|toml|vpm"
    r"|xlsx?|ya?ml|zip)"
)
DATA = r"\.(?:csv|html?|jsonl?|pl|xml)"
DOCUMENT = r"\.(?:md|markdown|rst)"


def corpus_files(
    folder: str, files: Sequence[InputFile], options: ReadOptions
) -> tuple[list[InputFile], dict[str, int]]:
    """Each with its format; and the notes, with how many files each is about."""
    choice, notes = _Choice(folder, files, options), {}
    chosen = choice.chosen()
    for reason, names in choice.passed_over.items():
        shown = ", ".join(names[:NAMES_IN_NOTE]) + " and others" * (len(names) > NAMES_IN_NOTE)
        notes[f"files passed over as {reason} ({shown})"] = len(names)
    return chosen, notes


class _Choice:
    """Each step takes some files out. A file is opened only where its name leaves a doubt."""

    def __init__(self, folder: str, files: Sequence[InputFile], options: ReadOptions) -> None:
        self.folder, self.files, self.options = folder, list(files), options
        self.passed_over: dict[str, list[str]] = defaultdict(list)
        self.opened: dict[InputFile, Opened] = {}
        """Of the files that are left."""
        self.odd: set[InputFile] = set()
        """Those that are named like results, or unlike most files here."""

    def chosen(self) -> list[InputFile]:
        self._by_name()
        if not self.files:
            passed_over = [name for names in self.passed_over.values() for name in names]
            example = f"; name a file, such as {passed_over[0]}, to try it" if passed_over else ""
            raise InputError(f"{self.folder}: this folder holds no corpus files{example}")
        self._open()
        has_doubts = bool(self.opened)
        if has_doubts:
            self._by_content()
        if self.options.format:
            return [file._replace(format=self.options.format) for file in self.files]
        if not has_doubts:
            return self.files
        self._by_likeness()
        self._by_company()
        return [self.opened[f].readable() if f in self.opened else f for f in self.files]

    def _pass_over(self, reason: str, files: Iterable[InputFile], unless_all: bool = True) -> None:
        unwanted = set(files)
        if unwanted and not (unless_all and len(unwanted) == len(self.files)):
            self.passed_over[reason] += [file.name for file in self.files if file in unwanted]
            self._remove(unwanted)

    def _remove(self, files: Collection[InputFile]) -> None:
        self.files = _without(self.files, files)
        for file in files:
            self.opened.pop(file, None)

    def _by_name(self) -> None:
        self._pass_over("backups or copies", _backups(self.folder, self.files), unless_all=False)
        self._pass_over("paperwork", self._unknown(_name, PAPERWORK), unless_all=False)
        media = self._unknown(_extension, MEDIA)
        self._pass_over("programs, media or office documents", media, unless_all=False)
        self._by_records()
        # With only notes beside them, these are the corpus, and must be refused by name.
        data = self._unknown(_extension, DATA)
        if data and _without(self.files, [*data, *self._unknown(_name, ASIDE)]):
            self._pass_over("data in other formats", data)
        documents = self._unknown(_extension, DOCUMENT)
        if len(documents) <= len(self.files) - len(documents):
            self._pass_over("documentation", documents)

    def _by_records(self) -> None:
        """Tables of text are the corpus if they are asked for, or if little else could be."""
        tables = [f for f in self.files if not f.format and _extension(f) in MAY_BE_RECORDS]
        if not tables or self.options.format not in (None, "csv", "jsonl"):
            return
        apart = [*self._unknown(_name, ASIDE), *self._unknown(_extension, f"{DATA}|{DOCUMENT}")]
        apart += [file for file in self.files if _name(file).lower().startswith(RESULT)]
        others = _without(self.files, [*tables, *apart])
        is_asked = self.options.format or self.options.text_column
        could_be = is_asked or not any(file.format for file in others)
        # The others are passed over by name if they are not the corpus.
        doubtful = tables if could_be else _without(tables, apart)
        kinds = {file: Opened(file, self.options).kind for file in doubtful}
        records = [file for file in kinds if kinds[file].format in RECORD_FORMATS]
        others += [f for f in _without(doubtful, [*records, *apart]) if kinds[f].format]
        named = [
            file
            for file in records
            if not _name(file).lower().startswith(RESULT) and not re.fullmatch(ASIDE, _name(file))
        ] or records * (not others)
        size, other_size = (sum(file.size for file in files) for files in (named, others))
        if could_be and named and (is_asked or len(named) > len(others) or size > 20 * other_size):
            self._pass_over("not among the records", _without(self.files, named))
        else:
            self._pass_over("data in other formats", records)

    def _unknown(self, part: Callable[[InputFile], str], pattern: str) -> list[InputFile]:
        """The files that have no corpus's extension, and this in their name."""
        return [f for f in self.files if not f.format and re.fullmatch(pattern, part(f))]

    def _open(self) -> None:
        names = [file.name.rpartition(os.sep)[2].lower() for file in self.files]
        extensions = [name.rpartition(".")[2] if "." in name else "" for name in names]
        counts = Counter(extensions)
        for file, name, extension in zip(self.files, names, extensions, strict=True):
            alike = counts[extension]
            is_usual = 2 * alike > len(names) or (file.format and alike >= MOST_STRAYS)
            is_odd = not is_usual or name.startswith(RESULT)
            is_known = self.options.format or file.format in ("brackets", "tokens")
            if is_odd or not is_known:
                self.opened[file] = Opened(file, self.options)
            if is_odd:
                self.odd.add(file)

    def _whose(self, test: Callable[[Opened], object]) -> list[InputFile]:
        return [file for file, opened in self.opened.items() if test(opened)]

    def _by_content(self) -> None:
        self._pass_over("empty", self._whose(lambda o: o.is_empty and not o.source.format))
        self._pass_over("binary", self._whose(lambda o: o.sample.is_binary and not o.source.format))
        self._pass_over("results or gold labels", self._whose(lambda o: o.kind.is_result))
        suspects = self._suspects()
        marked_up = self._whose(
            lambda o: o.is_marked_up(o.source in self.odd, o.source in suspects)
        )
        self._pass_over("results or gold labels", marked_up)
        names = {name for f in self.files for name in (_name(f), _stem(f))}
        self._pass_over("paperwork", self._whose(lambda o: _lists_files(o, names)))

    def _suspects(self) -> set[InputFile]:
        """Saved CoNLL-U and IOB hold the whole corpus, so their first match may lie anywhere.

        Such a file is named like results, begins as another does, or is alone in its format.
        """
        rows = self._whose(lambda o: o.kind.format in ("conllu", "iob"))
        formats = Counter(self.opened[file].kind.format for file in rows)
        first_words = {file: _first_words(self.opened[file].sample.text) for file in rows}
        alike = Counter(first_words.values())
        others = len(self.files) - len(self._whose(lambda o: o.kind.format in ("text", "")))
        return {
            file
            for file in rows
            if _name(file).lower().startswith(RESULT)
            or alike[first_words[file]] > 1
            or formats[self.opened[file].kind.format] == 1 < others
        }

    def _by_likeness(self) -> None:
        """A few odd lines, such as an e-mail's attachments, are prose where nearly all else is."""
        counts = Counter(map(_extension, self._whose(lambda o: o.kind == PROSE)))
        for extension, count in counts.most_common(1):
            if count >= NEARLY_ALL * len(self.files):
                for file in self._whose(_says_little):
                    if _extension(file) == extension:
                        self.opened[file].kind = PROSE

    def _by_company(self) -> None:
        """A folder is one of prose or one of annotation, as most of its files are."""
        prose = self._whose(lambda o: o.kind.format in ("text", "srt"))
        foreign = self._whose(lambda o: not o.kind.format)
        annotated = _without(self.files, [*prose, *foreign])
        twins = set(map(_stem, annotated)) if prose else set()
        texts = [f for f in prose if _stem(f) not in twins and not re.fullmatch(ASIDE, _name(f))]
        # Word lists and tables of speakers can look like words and tags.
        tables = self._whose(
            lambda o: o.kind.format == "columns" and _extension(o.source) != ".vrt"
        )
        if 2 * len(tables) <= len(annotated) + len(texts) and tables:
            self._pass_over("tables among other files", tables)
            annotated = _without(annotated, tables)
        if annotated and _outweighs(texts, annotated):
            self._pass_over("annotation among prose", annotated)
        elif annotated or len(foreign) > 2 * len(texts):
            self._pass_over("prose among annotated files", prose)
        if len(foreign) < len(self.files):
            for file in foreign:
                self.passed_over[self.opened[file].kind.name].append(file.name)
            self._remove(foreign)


def _without(files: list[InputFile], unwanted: Iterable[InputFile]) -> list[InputFile]:
    names = {file.name for file in unwanted}
    return [file for file in files if file.name not in names] if names else files


def _first_words(opening: str) -> tuple[str, ...]:
    return tuple(found[1] for found in islice(re.finditer(WORD, f"\n{opening[:2_000]}"), 12))


def _outweighs(texts: Sequence[InputFile], annotated: Sequence[InputFile]) -> bool:
    """Annotation takes up to ten times the room of its words."""
    text_size, annotated_size = (sum(file.size for file in files) for files in (texts, annotated))
    are_more = len(texts) >= 2 * len(annotated) and 10 * text_size >= annotated_size
    return are_more or (len(texts) >= len(annotated) and text_size >= 20 * annotated_size)


def _says_little(opened: Opened) -> bool:
    """Whether it is short, has no well-known tag, and is in no notation that is hard to mistake."""
    is_vague = opened.kind == UNKNOWN or opened.kind.format in ("brackets", "tagged")
    text = opened.sample.text
    return is_vague and len(text) < FEW_CHARS and not any(map(is_known, re.findall(CAPITALS, text)))


def _lists_files(opened: Opened, names: set[str]) -> bool:
    """Whether most of its lines begin with the name of a file beside it."""
    lines = list(filter(None, map(str.split, opened.sample.text[:400].splitlines()[:10])))
    named = [line for line in lines if len(line) < 4 and os.path.basename(line[0]) in names]  # noqa: PTH119
    is_list = len({line[0] for line in named if not line[0].isdecimal()}) > max(1, len(lines) / 2)
    return opened.kind.is_paperwork or (is_list and not opened.source.format)


def _backups(folder: str, files: Sequence[InputFile]) -> list[InputFile]:
    # Most folders show at a glance that they have none, and compiling the patterns takes time.
    everything = "".join([file.name[len(folder) :] for file in files]).lower()
    is_plain = all(file.format and not file.compression for file in files)
    if is_plain and not any(sign in everything for sign in COPY_SIGNS.split()):
        return []
    paths = {file.name for file in files}
    is_backup, mark = re.compile(BACKUP).fullmatch, re.compile(COPY_MARK)
    suffixed, in_backups = re.compile(SUFFIXED_COPY).fullmatch, re.compile(BACKUP_FOLDER).search

    found = []
    for file in files:
        name = _name(file)
        parts = None if file.format else suffixed(name)
        original = parts[1] or parts[2] if parts else mark.sub("", name)
        is_copy = original != name and file.name[: -len(name)] + original in paths
        if is_copy or is_backup(name) or in_backups(file.name[len(folder) :]):
            found.append(file)
    return found


def _name(file: InputFile) -> str:
    return file.name.rpartition(os.sep)[2]


def _stem(file: InputFile) -> str:
    return _name(file).partition(".")[0]


def _extension(file: InputFile) -> str:
    name = _name(file)
    return split_extensions(name)[0] if "." in name else ""
