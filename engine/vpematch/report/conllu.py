"""Every sentence as CoNLL-U. Input that was CoNLL-U gains only what the format requires."""

import re
import unicodedata
from dataclasses import replace
from itertools import pairwise
from pathlib import PurePath

import numpy as np

from vpematch.arrays import NONE, Ints, Mask, end_to_end, run_starts, spread
from vpematch.corpus.governors import first_of_run
from vpematch.corpus.labels import constant, filled, masked, otherwise, overlay, passing
from vpematch.corpus.lemmas import lemmas
from vpematch.corpus.metadata import file_names, ids
from vpematch.corpus.schema import WordTable, document_starts
from vpematch.corpus.select import keep_nodes
from vpematch.corpus.shard import Shard
from vpematch.corpus.strings import Strings
from vpematch.readers.dependencies.comments import CONSTITUENCY, EMPTY_AFTER, EMPTY_BEFORE
from vpematch.readers.dependencies.conllu import (
    MISC_NUMBERS,
    PARSER_DEP,
    SECOND_TAG,
    multiword_starts,
)
from vpematch.readers.dependencies.conversion import universal_relation
from vpematch.readers.dependencies.plus import BLANK
from vpematch.report.batch import Batch
from vpematch.report.conllu_marks import marked
from vpematch.report.text_columns import Piece, Texts, join_lines, of_integers, of_strings, when
from vpematch.report.trees import subtrees

NO_SPACE = "SpaceAfter=No"


def render(batch: Batch) -> str:
    shard = batch.shard
    written = marked(sentences(shard, batch.look.among_files), shard, batch.founds)
    return "".join(written[shard.lead :])


def sentences(shard: Shard, among_files: bool = False) -> list[str]:
    """Each sentence's lines and a blank one; nothing for a sentence without words."""
    rows = _rows(shard)
    last_rows = _lines(shard.sentence_table.last_rows, shard.tree_count)
    bounds = pairwise(shard.tree_word_start.tolist())
    parts = zip(_comments(shard, among_files), last_rows, bounds, strict=True)
    return [f"{top}{''.join(rows[a:b])}{last}\n" if a < b else "" for top, last, (a, b) in parts]


class UniqueIds:
    """Mends the sentence ids of a whole output, part by part: the second `7` becomes `7.2`."""

    def __init__(self) -> None:
        self._uses: dict[bytes, int] = {}

    def __call__(self, part: bytes) -> bytes:
        return re.sub(rb"\n# sent_id = (.*)", self._unique, b"\n" + part)[1:]

    def _unique(self, comment: re.Match[bytes]) -> bytes:
        given = name = comment[1]
        while name in self._uses:
            self._uses[given] += 1
            name = b"%s.%d" % (given, self._uses[given])
        self._uses[name] = 1
        return b"\n# sent_id = " + name


def _was_conllu(shard: Shard) -> bool:
    return shard.word_table.xpos is not None


def _comments(shard: Shard, among_files: bool) -> Texts:
    comments = _lines(shard.sentence_table.comments, shard.tree_count)
    worded = np.flatnonzero(np.diff(shard.tree_word_start))
    worded = worded[worded >= shard.lead]

    def lacking(key: str, trees: Ints) -> Ints:
        search = re.compile(rf"(?m)^#\s*{key}").search
        return trees[[not search(text) for text in comments.take(trees)]]

    if shard.has_documents and not _was_conllu(shard):
        starts = lacking("(?:newdoc|meta::)", worded[run_starts(shard.document_start.take(worded))])
        firsts = shard.document_start.take(starts)
        is_new = np.isin(firsts, document_starts(shard.sentence_table)) & (firsts >= shard.lead)
        comments[starts[is_new]] = headings(shard, starts[is_new]) + comments[starts[is_new]]
    if len(trees := lacking(r"sent_id\s*=", worded)):
        stem = of_strings(file_names(shard, trees), lambda name: _joined(PurePath(name).stem) + "-")
        own = of_strings(ids(shard, trees)["sentence_id"], _cell)
        numbered = stem + of_integers(shard.sentence_of.take(trees))
        comments[trees] += "# sent_id = " + np.where(own == "", numbered, own) + "\n"
    if len(trees := lacking(r"text\s*=", worded)):
        comments[trees] += "# text = " + _texts(shard, trees) + "\n"
    if shard.word_table.governor is None and len(worded):
        plain = _with_plain_leaves(shard)
        comments[worded] += CONSTITUENCY + subtrees(plain, plain.tree_start.take(worded)) + "\n"
    firsts = worded[run_starts(shard.file_of.take(worded))]
    if among_files or not _was_conllu(shard):
        runs_on = shard.first_sentence + shard.lead > 1
        trees = lacking("newdoc", firsts[shard.file_of.take(firsts) >= runs_on])
        names = of_strings(file_names(shard, trees), lambda name: _joined(PurePath(name).name))
        comments[trees] = "# newdoc id = " + names + "\n" + comments[trees]
    comments += _gaps(shard, worded, firsts)
    return comments


def _with_plain_leaves(shard: Shard) -> Shard:
    """A tree in a comment is read by the default conventions, so others may have only words."""
    if (tables := shard.sentence_table.conventions) is None:
        return shard
    has_words = np.less(*shard.word_span(np.arange(len(shard))))
    kept = np.flatnonzero(has_words | (tables.codes == NONE).take(shard.tree_of))
    label = overlay(shard.label, shard.words, shard.forms).take(kept)
    return replace(keep_nodes(shard, kept), label=label)


def headings(shard: Shard, trees: Ints) -> Texts:
    """The comments that open each tree's document."""
    names = otherwise(ids(shard, trees)["document"], file_names(shard, trees))
    own = shard.documents(trees).comments or Strings.missing(len(trees))
    lines = of_strings(own, lambda lines: re.sub("(?m)^# ", "# meta::", lines) + "\n")
    opening: Texts = of_strings(names, lambda name: f"# newdoc id = {_cell(name)}\n") + lines
    return opening


def _gaps(shard: Shard, worded: Ints, firsts: Ints) -> Texts:
    """A comment for each empty sentence, on the sentence before it or else on the file's first."""
    before, after = np.zeros((2, shard.tree_count), int)
    file_end = shard.file_start.take(shard.file_of.take(worded) + 1)
    after[worded] = np.minimum(end_to_end(worded[1:], shard.tree_count), file_end) - worded - 1
    before[firsts] = firsts - shard.file_start.take(shard.file_of.take(firsts)).clip(shard.lead)
    lines = np.array([f"{EMPTY_BEFORE}\n", f"{EMPTY_AFTER}\n"], object)
    gaps: Texts = lines[:1] * before + lines[1:] * after
    return gaps


def _texts(shard: Shard, trees: Ints) -> Texts:
    """The sentences as their tokens and MISC spell them."""
    table, words = shard.word_table, np.arange(len(shard.words))
    tokens = of_strings(_forms(shard), _cell)
    is_joined = _is_joined_to_next(shard)
    if table.multiword and table.rows_before:
        start = multiword_starts(shard)
        tokens = np.where(start == words, of_strings(table.multiword, _cell), tokens)
        tokens[(start != NONE) & (start != words)] = ""
        is_whole_joined = passing(table.rows_before, lambda rows: NO_SPACE in rows)
        is_joined = np.where(start == NONE, is_joined, (start != words) | is_whole_joined)
    spaced = (tokens + when(is_joined, "", " ")).tolist()
    bounds = zip(
        *(shard.tree_word_start.take(trees + step).tolist() for step in (0, 1)), strict=True
    )
    return np.fromiter(("".join(spaced[a:b]).rstrip() for a, b in bounds), object)


def _is_joined_to_next(shard: Shard) -> Mask:
    joined, table = np.zeros(len(shard.words), bool), shard.word_table
    if table.misc is not None:
        return passing(table.misc, lambda misc: NO_SPACE in misc.split("|"))
    if table.start_char is not None and table.end_char is not None:
        joined[:-1] = table.end_char[:-1] == table.start_char[1:]
        ends = shard.tree_word_start.take(shard.document_start)
        joined[ends[ends > 0] - 1] = False
    return joined


def _rows(shard: Shard) -> list[str]:
    tidy = str if _was_conllu(shard) else _cell

    def cells(strings: Strings | None) -> Piece:
        blank = "\t" + BLANK
        return blank if strings is None else of_strings(strings, lambda s: "\t" + tidy(s), blank)

    table, count = shard.word_table, len(shard.words)
    if not _was_conllu(shard):
        table = _universal_columns(shard)
    number = spread(np.diff(shard.tree_word_start))[1] + 1
    pieces: list[Piece] = [_lines(table.rows_before, count), of_integers(number)]
    pieces += map(cells, (_forms(shard), table.lemma, table.upos, table.xpos, table.feats))
    pieces += ["\t", BLANK if table.governor is None else of_integers(table.governor, BLANK)]
    pieces += map(cells, (table.dep and otherwise(table.deprel, table.dep), table.deps))
    pieces += [cells(table.misc)] if _was_conllu(shard) else ["\t", _misc(shard, table)]
    return join_lines([(count, [*pieces, "\n\0"])]).split("\0")


def _universal_columns(shard: Shard) -> WordTable:
    """With a universal tag and relation for each word that has a head, and one root a sentence."""
    table = replace(shard.word_table, lemma=lemmas(shard), xpos=shard.tags.map(_joined))
    if table.governor is None or table.dep is None:
        return table
    sentence, place = spread(np.diff(shard.tree_word_start))
    roots = np.flatnonzero(table.governor == 0)
    first = roots.take(first_of_run(sentence.take(roots)))
    is_first = first == roots
    table.governor = table.governor.copy()
    table.governor[roots] = np.where(is_first, 0, place.take(first) + 1)
    root = constant("root", is_first.sum())
    table.deprel = overlay(table.dep.map(universal_relation), roots[is_first], root)
    upos = table.upos or Strings.missing(len(place))
    table.upos = filled(masked(upos, ~passing(upos, ("SPACE", "CONJ", "EOL").__contains__)), "X")
    return table


def _misc(shard: Shard, table: WordTable) -> Texts:
    """The input's own items, and the columns that CoNLL-U has no other place for."""
    items: list[Piece] = [
        when(_is_joined_to_next(shard), f"|{NO_SPACE}")
        if table.misc is None
        else of_strings(table.misc, lambda misc: "|" + misc)
    ]
    for key in MISC_NUMBERS:
        if (numbers := getattr(table, key)) is not None:
            items.append(when(numbers != NONE, f"|{key}=" + of_integers(numbers)))
    if table.second_tag:
        items.append(of_strings(table.second_tag, lambda tag: f"|{SECOND_TAG}={tag}"))
    if table.deprel and table.dep:
        differs = of_strings(table.deprel, str) != of_strings(table.dep, str)
        items.append(when(differs, of_strings(table.dep, lambda dep: f"|{PARSER_DEP}={dep}")))
    cells = join_lines([(len(shard.words), [*items, "\0"])]).split("\0")[:-1]
    return np.fromiter((cell[1:] or BLANK for cell in cells), object)


def _forms(shard: Shard) -> Strings:
    return otherwise(shard.word_table.form, shard.forms)


def _lines(column: Strings | None, count: int) -> Texts:
    return of_strings(column or Strings.missing(count), lambda lines: lines + "\n")


def _cell(text: str) -> str:
    return unicodedata.normalize("NFC", " ".join(text.split())) or BLANK


def _joined(name: str) -> str:
    return "_".join(_cell(name).split())
