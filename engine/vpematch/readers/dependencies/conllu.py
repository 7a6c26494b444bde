"""CoNLL-U. Multiword ranges and empty nodes are not words, so word numbers stay the file's own."""

import re
from collections.abc import Sequence
from itertools import compress, pairwise, repeat

import numpy as np

from vpematch.arrays import NONE, Ints, Mask, distinct, marks, only, run_starts
from vpematch.corpus.build import BRACKET_ESCAPES
from vpematch.corpus.labels import extracted, masked, overlay, passing, phrase_labels
from vpematch.corpus.schema import DocumentTable, SentenceTable, WordTable
from vpematch.corpus.shard import Shard
from vpematch.corpus.spans import Phrases
from vpematch.corpus.strings import Strings
from vpematch.readers.base import Block, Reader, ReadOptions
from vpematch.readers.brackets import reader as brackets
from vpematch.readers.dependencies.arcs import depths
from vpematch.readers.dependencies.conversion import Parsed, best_tags
from vpematch.readers.lines import Lines, after_last_blank_line, refuse

COLUMNS = ("id", "form", "lemma", "upos", "xpos", "feats", "head", "deprel", "deps", "misc")
BLANK = "_"
MISC_NUMBERS = ("start_char", "end_char", "tag_margin")
MISC_STRINGS = ("second_tag",)
"""Word columns that are kept in MISC; the offsets as Stanza writes them."""
CONSTITUENCY = "# constituency = "
"""Opens a comment that holds the sentence's phrase structure, as in Stanza's files."""
NO_FITTING_TREE = "this comment must hold one tree with the sentence's words"
NOT_A_NUMBER = -2


def read(blocks: Sequence[Block], options: ReadOptions) -> Shard:
    sentences = _Sentences(Lines(blocks))
    return sentences.lines.read_sound(sentences.read, sentences.paragraph, options)


class _Sentences:
    def __init__(self, lines: Lines) -> None:
        self.lines, text = lines, lines.text
        tabs = np.fromiter(map(str.count, text, repeat("\t")), np.int32, len(text))
        initial = np.array(text, "U1")
        suspect = (tabs != len(COLUMNS) - 1) | ~np.strings.isdigit(initial)
        for line in np.flatnonzero(suspect & (initial != "#") & (initial != "")).tolist():
            text[line] = _tidied(text[line])
            tabs[line], initial[line] = text[line].count("\t"), text[line][:1]
        self.is_row = (initial != "#") & (initial != "")
        self.is_whole = tabs == len(COLUMNS) - 1
        self.comments = np.flatnonzero(initial == "#")
        self.paragraph = lines.paragraphs(initial == "")
        # Comments alone are a sentence only if they say so; a file's header is none.
        counted = self.is_row.copy()
        counted[self.comments_opening("# sent_id")] = True
        members = np.flatnonzero(counted)
        self.first_lines = members[run_starts(self.paragraph.take(members))]
        self.file_start = self.first_lines.searchsorted(lines.block_start)

    def comments_opening(self, prefix: str) -> Ints:
        comments = map(self.lines.text.__getitem__, self.comments.tolist())
        return self.comments.compress(
            np.fromiter(map(str.startswith, comments, repeat(prefix)), bool)
        )

    def read(self, sound: Mask) -> Shard:
        is_row = self.is_row & sound
        refuse(
            np.flatnonzero(is_row & ~self.is_whole),
            "a CoNLL-U row needs ten columns, split by tabs",
        )
        rows = np.flatnonzero(is_row)
        columns = self.columns(is_row)
        is_word = ~passing(columns["id"], re.compile(r"\d+[-.]\d+").fullmatch)
        words = np.flatnonzero(is_word)
        parsed = self.parsed(rows.take(words), {k: v.take(words) for k, v in columns.items()})
        shard = parsed.shard(self.phrases(parsed, sound))
        self.read_comments(shard)
        self.read_other_rows(shard, rows[~is_word], rows.take(words))
        _read_misc(shard.word_table)
        return shard

    def columns(self, is_row: Mask) -> dict[str, Strings]:
        text = "\t".join(compress(self.lines.text, is_row.tolist()))
        cells = text.split("\t") if text else []
        return {name: Strings.of(cells[n :: len(COLUMNS)]) for n, name in enumerate(COLUMNS)}

    def parsed(self, rows: Ints, columns: dict[str, Strings]) -> Parsed:
        tree_word_start = np.append(rows.searchsorted(self.first_lines), len(rows))
        sizes = np.diff(tree_word_start)
        self.lines.check_lengths(sizes, self.first_lines)
        expected = np.arange(len(rows)) - np.repeat(tree_word_start[:-1], sizes) + 1
        misnumbered = _numbers(columns["id"], NOT_A_NUMBER) != expected
        refuse(
            rows[misnumbered], "IDs must run 1, 2, 3 in each sentence, with a blank line after it"
        )
        refuse(rows[columns["form"].codes == columns["form"].code("")], "this word's FORM is empty")
        governor = _numbers(columns["head"], NOT_A_NUMBER)
        governor[_given(columns["head"]).codes == NONE] = NONE
        astray = (governor == NOT_A_NUMBER) | (governor > np.repeat(sizes, sizes))
        refuse(rows[astray], "HEAD must be 0, _ or the ID of a word in this sentence")
        table = WordTable(governor=governor.astype(np.int32), dep=_given(columns["deprel"]))
        for name in ("lemma", "upos", "xpos", "feats", "deps", "misc"):
            setattr(table, name, _given(columns[name]))
        words = _unescaped(columns["form"])
        table.form = None if words is columns["form"] else columns["form"]
        tags = best_tags(_given(columns["xpos"]), _given(columns["upos"]))
        parsed = Parsed(words, tags, table, tree_word_start, self.file_start)
        refuse(
            rows[depths(parsed.head) == NONE], "the HEADs from this word on go round in a circle"
        )
        return parsed

    def phrases(self, parsed: Parsed, sound: Mask) -> Phrases:
        """From the dependencies, except in sentences that come with a tree."""
        converted = parsed.phrases()
        lines = self.comments_opening(CONSTITUENCY)
        lines = lines[
            sound.take(lines) & np.isin(self.paragraph[lines], self.paragraph[self.first_lines])
        ]
        if not len(lines):
            return converted
        sentence = self.paragraph.take(self.first_lines).searchsorted(self.paragraph.take(lines))
        texts = [self.lines.text[line].removeprefix(CONSTITUENCY) for line in lines.tolist()]
        refuse(lines[[not text.startswith("(") for text in texts]], NO_FITTING_TREE)
        trees = brackets.read([Block("", text) for text in texts], ReadOptions(skip_bad=True))
        sizes = np.diff(trees.tree_word_start.take(trees.file_start))
        unfit = (sizes != np.diff(parsed.tree_word_start).take(sentence)) | ~run_starts(sentence)
        unfit |= np.diff(trees.file_start) != 1
        refuse(lines[unfit], NO_FITTING_TREE)
        given = _phrases_of(trees, parsed.tree_word_start.take(sentence))
        kept = np.flatnonzero(~np.isin(parsed.sentence.take(converted.start), sentence))
        return Phrases.join([converted.take(kept), given])

    def sentence_of(self, lines: Ints) -> Ints:
        """A header goes with the sentence below it; what ends a file, with its last sentence."""
        block = self.lines.block_of.take(lines)
        below = self.paragraph.take(self.first_lines).searchsorted(self.paragraph.take(lines))
        sentence = np.minimum(below, self.file_start.take(block + 1) - 1)
        return only(sentence, sentence >= self.file_start.take(block))

    def gathered(self, lines: Ints, owners: Ints, count: int) -> Strings:
        """For each of `count` owners: its lines, if it has any. The owners are in order."""
        lines, owners = lines[owners != NONE], owners[owners != NONE]
        starts = np.flatnonzero(run_starts(owners))
        text = [self.lines.text[line] for line in lines.tolist()]
        joined = Strings.of("\n".join(text[a:b]) for a, b in pairwise([*starts.tolist(), None]))
        return overlay(Strings.missing(count), owners.take(starts), joined)

    def read_comments(self, shard: Shard) -> None:
        comments = self.gathered(self.comments, self.sentence_of(self.comments), shard.tree_count)
        openers = distinct(self.sentence_of(self.comments_opening("# newdoc")))
        openers = openers[openers != NONE]
        shard.sentence_table = SentenceTable(
            id=extracted(comments, r"(?m)^#\s*sent_id\s*=[ \t]*(.*\S)"),
            comments=comments,
            opens_document=np.where(marks(openers, shard.tree_count)[:-1], 1, NONE),
        )
        heading = comments.take(openers)
        shard.document_table = DocumentTable(
            id=extracted(heading, r"(?m)^# newdoc(?: id)?\s*=[ \t]*(.*\S)"),
            comments=heading.map(
                lambda text: "\n".join(f"# {own}" for own in re.findall("(?m)^# meta::(.*)", text))
            ),
        )

    def read_other_rows(self, shard: Shard, lines: Ints, word_lines: Ints) -> None:
        """Multiword tokens and empty nodes go with the next word, if their sentence has one."""
        table, sentence = shard.word_table, self.sentence_of(lines)
        word = word_lines.searchsorted(lines)
        is_last = word == shard.tree_word_start.take(sentence + 1)
        shard.sentence_table.last_rows = self.gathered(
            lines, only(sentence, is_last), shard.tree_count
        )
        table.rows_before = self.gathered(lines, only(word, ~is_last), len(word_lines))
        table.multiword = extracted(table.rows_before, r"(?m)^\d+-\d+\t([^\t]*)")
        table.multiword_end = _numbers(extracted(table.rows_before, r"(?m)^\d+-(\d+)"), NONE)


def _tidied(line: str) -> str:
    """Without stray white space at its ends, and with tabs if an editor made spaces of them."""
    line = line.strip()
    cells = line.split()
    return "\t".join(cells) if len(cells) == len(COLUMNS) and line[0].isdigit() else line


def _read_misc(table: WordTable) -> None:
    assert table.misc is not None
    everything = "\n".join(table.misc.vocabulary)
    for key in (key for key in (*MISC_NUMBERS, *MISC_STRINGS) if f"{key}=" in everything):
        values = re.findall(rf"(?m)^(?:(?:.*\|)?{key}=([^|\n]*))?.*$", everything)
        column = _given(Strings.of(values).take(table.misc.codes))
        setattr(table, key, column if key in MISC_STRINGS else _numbers(column, NONE))


def _unescaped(forms: Strings) -> Strings:
    """Forms are literal, but treebanks converted from Penn's may still spell out brackets."""
    if all(forms.code(escape) == NONE for escape in BRACKET_ESCAPES):
        return forms
    return forms.map(lambda form: BRACKET_ESCAPES.get(form, form))


def _given(column: Strings) -> Strings:
    return masked(column, (column.codes != column.code(BLANK)) & (column.codes != column.code("")))


def _numbers(column: Strings, otherwise: int) -> Ints:
    values = [int(s) if s.isdecimal() and len(s) < 19 else otherwise for s in column.vocabulary]
    return np.array([*values, otherwise], np.int64).take(column.codes)


def _phrases_of(trees: Shard, first_words: Ints) -> Phrases:
    """Each tree's root and phrases, with its words numbered from `first_words`."""
    nodes = np.flatnonzero((phrase_labels(trees).codes >= 0) | (trees.parent < 0))
    start, stop = trees.word_span(nodes)
    shift = (first_words - trees.tree_word_start[:-1]).take(trees.tree_of.take(nodes))
    return Phrases(trees.label.take(nodes), start + shift, stop + shift).take(
        np.flatnonzero(stop > start)
    )


READER = Reader(read, after_last_blank_line)
