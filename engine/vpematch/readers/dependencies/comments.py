"""What CoNLL-U's comments hold: ids, documents, phrase structure and gaps in the numbering."""

import re

import numpy as np

from vpematch.arrays import NONE, Ints, Mask, distinct, marks, offsets, run_starts
from vpematch.corpus.build import with_empty_trees
from vpematch.corpus.conventions import DEFAULT
from vpematch.corpus.labels import constant, extracted, overlay, passing, phrase_labels
from vpematch.corpus.metadata import WHOLE_FILE
from vpematch.corpus.schema import DocumentTable, SentenceTable
from vpematch.corpus.shard import Shard
from vpematch.corpus.spans import Phrases
from vpematch.readers.base import Block, ReadOptions
from vpematch.readers.brackets import reader as brackets
from vpematch.readers.dependencies.conversion import Parsed
from vpematch.readers.dependencies.rows import SentenceLines
from vpematch.readers.lines import refuse

CONSTITUENCY = "# constituency = "
"""Opens a comment that holds the sentence's phrase structure, as in Stanza's files."""
EMPTY_BEFORE, EMPTY_AFTER = "# empty_sentence = before", "# empty_sentence = after"
"""CoNLL-U allows no sentence without words, so each is a comment on a neighbour."""
NEW_DOCUMENT = r"(?m)^#\s*newdoc"
META = r"(?m)^#\s*meta::(.*)"
NO_FITTING_TREE = "this comment must hold one tree with the sentence's words"


def read_comments(shard: Shard, source: SentenceLines) -> None:
    is_gap = marks(source.comments_opening("# empty_sentence = "), len(source.is_row))
    lines = source.comments[~is_gap.take(source.comments)]
    comments = source.gathered(lines, source.sentence_of(lines), shard.tree_count)
    is_marked = passing(comments, lambda text: "newdoc" in text and re.search(NEW_DOCUMENT, text))
    # A file that marks no documents is one, and its first sentence may describe that.
    opens_file = np.array([not block.first_char for block in source.lines.blocks], bool)
    firsts = source.file_start[:-1][opens_file & (np.diff(source.file_start) > 0)]
    opens_document = is_marked.copy()
    opens_document[firsts] |= passing(comments.take(firsts).compact(), re.compile(META).search)
    shard.sentence_table = SentenceTable(
        id=extracted(comments, r"(?m)^#\s*sent_id\s*=[ \t]*(.*)"),
        comments=comments,
        opens_document=np.where(opens_document, 1, NONE),
    )
    heading = comments.take(np.flatnonzero(opens_document))
    names = extracted(heading, r"(?m)^#\s*newdoc(?:[ _]id)?\s*=[ \t]*(.*)")
    unmarked = np.flatnonzero(~is_marked[opens_document])
    shard.document_table = DocumentTable(
        id=overlay(names, unmarked, constant(WHOLE_FILE, len(unmarked))),
        comments=heading.map(lambda text: "\n".join(f"# {own}" for own in re.findall(META, text))),
    )


def with_gaps(shard: Shard, source: SentenceLines) -> Shard:
    """With the empty sentences put back, so that the others have the numbers that they had."""
    before, after = (source.count(comment) for comment in (EMPTY_BEFORE, EMPTY_AFTER))
    if not before.any() and not after.any():
        return shard
    bounds = offsets(before + 1 + after)
    is_present = marks(bounds[:-1] + before, bounds[-1])[:-1]
    return with_empty_trees(shard, is_present, bounds.take(shard.file_start))


def given_phrases(source: SentenceLines, parsed: Parsed, sound: Mask) -> tuple[Ints, Phrases]:
    """The sentences that come with a tree, and its phrases."""
    lines = source.comments_opening(CONSTITUENCY)
    is_attached = np.isin(source.paragraph[lines], source.paragraph[source.first_lines])
    lines = lines[sound.take(lines) & is_attached]
    sentence = source.sentence_of(lines)
    if not len(lines):
        return sentence, Phrases(parsed.tags.take(lines), lines, lines)
    spaced = set(distinct(parsed.sentence[passing(parsed.words, re.compile(r"\s|^_$").search)]))
    texts = [source.lines.text[line].removeprefix(CONSTITUENCY) for line in lines.tolist()]
    refuse(lines[[not text.startswith("(") for text in texts]], NO_FITTING_TREE)
    # Stanza leaves the spaces in a word such as Vietnamese "học sinh". Only the brackets matter.
    blocks = [
        Block("", re.sub(r"(\([^\s()]+)\s[^()]+\)", r"\1 _)", text) if own in spaced else text)
        for own, text in zip(sentence.tolist(), texts, strict=True)
    ]
    trees = brackets.read(blocks, ReadOptions(skip_bad=True, conventions=DEFAULT))
    sizes = np.diff(trees.tree_word_start.take(trees.file_start))
    unfit = (sizes != np.diff(parsed.tree_word_start).take(sentence)) | ~run_starts(sentence)
    refuse(lines[unfit | (np.diff(trees.file_start) != 1)], NO_FITTING_TREE)
    return sentence, _phrases_of(trees, parsed.tree_word_start.take(sentence))


def _phrases_of(trees: Shard, first_words: Ints) -> Phrases:
    """Each tree's root and phrases, with its words numbered from `first_words`."""
    nodes = np.flatnonzero((phrase_labels(trees).codes >= 0) | (trees.parent < 0))
    start, stop = trees.word_span(nodes)
    shift = (first_words - trees.tree_word_start[:-1]).take(trees.tree_of.take(nodes))
    return Phrases(trees.label.take(nodes), start + shift, stop + shift).take(
        np.flatnonzero(stop > start)
    )
