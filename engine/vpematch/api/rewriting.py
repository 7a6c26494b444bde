"""Rewriting a corpus: running rules that edit, and giving text, files or another corpus."""

from __future__ import annotations

import os
import re
from collections import Counter
from collections.abc import Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial
from itertools import chain, groupby, pairwise
from operator import itemgetter
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from vpematch.api.packs import Pack, PackSpec, load_each
from vpematch.api.searched import Searched
from vpematch.api.searches import rule_search
from vpematch.arguments import path_text, string
from vpematch.corpus.shard import Shard
from vpematch.errors import InputError, VpematchError
from vpematch.escapes import encoded
from vpematch.files import File, refuse_inputs, refuse_inside, writing
from vpematch.language.edits import Assignment
from vpematch.language.program import Rule
from vpematch.language.source import Source
from vpematch.language.term import Term
from vpematch.once import once
from vpematch.readers.base import Block, FileText, ReadOptions
from vpematch.readers.formats import reader_for, split_extensions
from vpematch.stream.decoding import Pipe
from vpematch.stream.shards import ShardStream

if TYPE_CHECKING:
    from vpematch.editing.revision import Revised, Revision
    from vpematch.match.expressions.tallies import Tally
    from vpematch.readers.source import Change

FORMATS = ("brackets", "conllu")
WAY_OUT = "only bracketed trees and CoNLL-U can be rewritten; `vpematch parse` saves it as CoNLL-U"


def load_script(
    script: str | os.PathLike[str],
    *,
    macros: str | os.PathLike[str] | None = None,
    encoding: str = "utf-8",
) -> Pack:
    """Load a Tsurgeon script, by its path or from its text, for `Corpus.rewrite`.

    `macros` is a file as Tsurgeon's `-macros` takes it. `encoding` is for files that are not UTF-8.

    >>> script = vpematch.load_script("MD=modal\\n\\nrelabel modal AUX")
    >>> vpematch.Corpus.sample().rewrite(script).counts()
    {'script:1': 17}
    """
    from vpematch.language.scripts import macros_in, read_script, script_program

    text, read = path_text("a script", script), partial(read_script, encoding=encoding)
    files = [Path(path_text("a file of macros", macros))] if macros else []
    known = macros_in(read(files[0])) if files else ()
    source = Source.typed("script", text) if "\n" in string("a script", text) else read(Path(text))
    files += [Path(text)] * ("\n" not in text)
    return Pack(replace(script_program(source, known), files=tuple(map(Path.resolve, files))), None)


class RevisedText(NamedTuple):
    """A file, or a stretch of a long one."""

    name: str
    text: FileText
    changes: list[Change]


class Rewriting(Searched):
    """The part of a rewritten corpus that makes it. The rules run when something is asked for."""

    def __init__(self, corpus: Searched, specs: Sequence[PackSpec]) -> None:
        for name, format in corpus.stream.formats.items():
            if format not in FORMATS:
                raise InputError(f"{name} is read as {format}, and {WAY_OUT}")
        self._packs = [pack for spec in specs for pack in _loaded(spec)]
        if not self._packs:
            raise VpematchError("name a script, or a pattern file with `edit` lines")
        own = [rule for pack in self._packs for rule in pack.program.checked]
        if own and not any(rule.edits for rule in own):
            raise VpematchError(f"{own[-1].file}: no rule has an `edit` line")
        self._corpus, self.tell, self.is_one_text = corpus, corpus.tell, False
        self._counts: dict[str, int] | None = None

    @once
    def stream(self) -> ShardStream:
        files = [
            (Pipe(first.name, _encoded(own)), replace(first.text.options, format=first.text.format))
            for first, own in self._files()
        ]
        stream = self._corpus.stream.with_contents(files)
        stream.inputs, stream.folders = self.inputs, self._corpus.stream.folders
        return stream

    @property
    def inputs(self) -> list[File]:
        """The files that it reads: the corpus, scripts and pattern files."""
        return [*self._corpus.inputs, *(file for pack in self._packs for file in pack.files)]

    def counts(self) -> dict[str, int]:
        """How often each rule matched and made its edits. A script's rules go by file and line.

        A second rule of the same name has `(2)` after it.

        >>> Corpus.sample().rewrite("rule aux match MD=m\\n edit relabel m AUX").counts()
        {'aux': 17}
        """
        for _ in self._texts() if self._counts is None else ():
            pass
        return dict(self._counts or {})

    def render(self) -> str:
        """The rewritten text of all its files.

        >>> Corpus("(S (MD can)  (VB go))").rewrite("MD=m\\n\\nrelabel m AUX").render()
        '(S (AUX can)  (VB go))'
        """
        return "".join(map(_new_text, self._in_a_row()))

    def diff(self) -> str:
        """The changes, as a unified diff.

        >>> Corpus("(S (MD can))\\n").rewrite("MD=m\\n\\nrelabel m AUX").diff().splitlines()[2:]
        ['@@ -1,1 +1,1 @@', '-(S (MD can))', '+(S (AUX can))']
        """
        return b"".join(self.output(diff=True)).decode()

    def output(self, diff: bool = False) -> Generator[bytes]:
        """What the command would print, a part at a time. Files keep their encoding.

        >>> b"".join(Corpus("(S (MD can))").rewrite("MD=m\\n\\nrelabel m AUX").output())
        b'(S (AUX can))'
        """
        from vpematch.editing.diff import unified
        from vpematch.readers.source import stretches

        if not diff:
            yield from _encoded(self._in_a_row())
            return
        for first, own in self._files():
            mark = [(first.text.block.mark,) * 2]
            pieces = (piece for _, text, new in own for piece in stretches(text.block.text, new))
            yield from map(encoded, unified(first.name, chain(mark, pieces)))

    def save(self, folder: str | os.PathLike[str]) -> list[Path]:
        """Write each file under its own name in a folder, and give their paths.

        >>> [path.name for path in Corpus.sample().rewrite("MD=m\\n\\ndelete m").save("new")]
        ['harbour.mrg', 'kitchen.mrg', 'mystery.mrg']
        """
        from vpematch.api.parsing import targets_in
        from vpematch.editing.encoding import compressing

        stream, folder = self._corpus.stream, Path(path_text("a folder", folder))
        targets = targets_in(folder, stream.files)
        refuse_inputs(targets.values(), self.inputs)
        for place in dict.fromkeys([folder, *(target.parent for target in targets.values())]):
            refuse_inside(place, stream.folders)
        for first, own in self._files():
            (target := targets[first.name]).parent.mkdir(parents=True, exist_ok=True)
            with writing(target) as file, compressing(file, split_extensions(target.name)[1]) as to:
                to.writelines(_encoded(own))
        return list(targets.values())

    def _texts(self) -> Iterator[RevisedText]:
        stream, rules = self._corpus.stream, []
        for pack in self._packs:
            own = [rule for rule in pack.program.checked if rule.edits]
            tallies = rule_search(pack.program, own, stream).tallies
            rules += [(rule, tallies) for rule in own]
        names = _told_apart(rule.name for rule, _ in rules)
        counts, notes = dict.fromkeys(names, 0), Counter[str]()
        revision = revision_by(rules)
        work, flat = partial(_revised, revision), not revision.needing_phrases
        with closing(stream.quoting().map(work, last=True, flat=flat)) as shards:
            for files, matches, own_notes in shards:
                for name, count in zip(names, matches, strict=True):
                    counts[name] += count
                notes.update(own_notes)
                yield from map(RevisedText._make, files)
        for message, count in notes.items() if self._counts is None else ():
            self.tell(f"{message}: {count:,}")
        self._counts = counts

    def _files(self) -> Iterator[tuple[RevisedText, Iterator[RevisedText]]]:
        """Each file's first stretch, and all of its stretches."""
        number = 0

        def file_of(own: RevisedText) -> int:
            nonlocal number
            return (number := number + (not own.text.block.first_char))

        runs = map(itemgetter(1), groupby(self._texts(), file_of))
        return ((first := next(run), chain([first], run)) for run in runs)

    def _in_a_row(self) -> Iterator[RevisedText]:
        """As one text, in which no file runs on into the next."""
        from vpematch.editing.encoding import seam

        if len(set(self._corpus.stream.formats.values())) > 1:
            raise VpematchError("trees and CoNLL-U cannot make one file; name a folder with -o")
        last = None
        for own in self._texts():
            if last and not own.text.block.first_char and (gap := seam(last.text)):
                yield last._replace(text=_bare(last.text, gap), changes=[])
            yield own
            last = own if own.text.block.text else last


def revision_by(rules: Sequence[tuple[Rule, Mapping[str, Tally] | None]]) -> Revision:
    from vpematch.api.phrase_use import looks_at_phrases
    from vpematch.editing.revision import Revision

    def terms(rule: Rule) -> list[Term]:
        assignments = (edit for edit in rule.edits if isinstance(edit, Assignment))
        return [rule.query, *(part for own in assignments for part in own.parts)]

    return Revision(rules, {rule for rule, _ in rules if looks_at_phrases(terms(rule))})


def _told_apart(names: Iterable[str]) -> list[str]:
    """Rules of several files may share a name, and a file may be given twice."""
    seen, told = Counter[str](), []
    for name in names:
        seen[name] += 1
        told.append(f"{name} ({seen[name]})" if seen[name] > 1 else name)
    return told


def _loaded(spec: PackSpec) -> list[Pack]:
    """Text or a file is a script, unless it is plainly a pattern file."""
    if not isinstance(spec, Pack):
        text = path_text("a script or a pattern file", spec)
        is_file = os.path.isfile(text)  # noqa: PTH113
        if (is_file and not text.lower().endswith(".vpm")) or (
            "\n" in text and not re.search(r"(?m)^\s*(rule\s+\w|import\s+\")", text)
        ):
            return [load_script(spec)]
    return load_each([spec], rules_only=True)


def _revised(revision: Revision, shard: Shard) -> Revised:
    if any(text.options.reparse for text in shard.texts):
        raise InputError("a new parse has no text to rewrite; save it with `vpematch parse` first")
    return revision(shard if shard.texts else _with_texts(shard))


def _with_texts(shard: Shard) -> Shard:
    """Trees that came as Python objects are written out first."""
    from vpematch.report import conllu, trees

    format = "brackets" if shard.word_table.governor is None else "conllu"
    if format == "conllu":
        sentences = conllu.sentences(shard)
    else:
        starts, stops = shard.tree_start[:-1], shard.tree_start[1:]
        written = iter(trees.subtrees(shard, starts[starts < stops]))
        sentences = [f"{next(written) if size else '()'}\n" for size in stops - starts]
    files = zip(shard.files, pairwise(shard.file_start.tolist()), strict=True)
    blocks = [
        Block(file, "".join(sentences[a:b]), first_char=(shard.first_sentence - 1) * (not a))
        for file, (a, b) in files
    ]
    texts = tuple(FileText(block, format, ReadOptions()) for block in blocks)
    new = reader_for(format).read(blocks, ReadOptions())
    return replace(new, files=shard.files, first_sentence=shard.first_sentence, texts=texts)


def _bare(text: FileText, content: str) -> FileText:
    """More text for the same file."""
    return text._replace(block=replace(text.block, text=content, first_char=1))


def _new_text(own: RevisedText) -> str:
    from vpematch.readers.source import changed

    return changed(own.text.block.text, own.changes)


def _encoded(texts: Iterable[RevisedText]) -> Iterator[bytes]:
    from vpematch.editing.encoding import as_read

    return (as_read(own.text, _new_text(own)) for own in texts)
