"""One match, for Python code: its fields, its `nltk.Tree` and its drawing."""

from __future__ import annotations

from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from vpematch.corpus.metadata import metadata, metadata_names
from vpematch.corpus.shard import Shard
from vpematch.match.rows import Found
from vpematch.report import concordance
from vpematch.report.batch import Batch, Presentation, sentences_around, take_rows
from vpematch.report.fields import records

if TYPE_CHECKING:
    from nltk import Tree


class Sentence(NamedTuple):
    words: dict[int, str]
    meta: dict[str, str]


class MatchedNode:
    """A node with the fields of its JSON object as attributes: `label`, `token`, `text`, ...

    >>> modal = Corpus.sample().search("VP < (MD=modal < must)")[0].captures["modal"]
    >>> modal.label, modal.token, modal["text"]
    ('MD', 2, 'must')
    """

    def __init__(self, shard: Shard, node: int, fields: dict[str, Any]) -> None:
        self._shard, self._node, self._fields = shard, node, fields

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name not in self._fields:
            raise AttributeError(f"{type(self).__name__} has no field {name!r}")
        return self._fields[name]

    def __getitem__(self, name: str) -> Any:
        return self._fields[name]

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self._fields]

    def __repr__(self) -> str:
        return f"<{self.label} {self.text!r}>"

    def to_dict(self) -> dict[str, Any]:
        """As `--to jsonl` gives it.

        >>> Corpus.sample().search("must")[0].to_dict()["sentence"]
        8
        """
        return self._fields

    @property
    def tree(self) -> Tree | str:
        """The subtree. A word is a string, as in NLTK.

        >>> Corpus.sample().search("MD < must")[0].tree
        Tree('MD', ['must'])
        """
        return _nltk_tree(self._shard, self._node)

    @property
    def sentence_tree(self) -> Tree:
        """The whole tree that the node is in.

        >>> Corpus("(S (NP I) (VP can))").search("VP")[0].sentence_tree.leaves()
        ['I', 'can']
        """
        return _nltk_tree(self._shard, self._shard.tree_start[self._shard.tree_of[self._node]])

    @property
    def position(self) -> tuple[int, ...]:
        """The path to the node: `sentence_tree[position]` is `tree`.

        >>> Corpus("(S (NP I) (VP can))").search("can")[0].position
        (1, 0)
        """
        parents, node, path = self._shard.parent, self._node, []
        while (parent := parents[node]) >= 0:
            path.append(int(np.count_nonzero(parents[parent:node] == parent)))
            node = parent
        return tuple(reversed(path))


class Match(MatchedNode):
    """A matched node or an accepted candidate. `str` gives its line of the concordance.

    >>> Corpus.sample().search("VP < (MD < must)")[0]
    <Match sample/harbour.mrg:8 VP 'must stay in the cabin'>
    """

    def __init__(self, shard: Shard, found: Found, row: int, fields: dict[str, Any]) -> None:
        super().__init__(found.rows.shard, int(found.rows.nodes[row]), fields)
        self._source, self._found, self._row = shard, found, row

    def __repr__(self) -> str:
        return f"<Match {self.file}:{self.sentence} {self.label} {self.text!r}>"

    def __str__(self) -> str:
        return self.line()

    def line(self, colour: bool = False) -> str:
        """The match in its sentence.

        >>> Corpus("(S (NP I) (VP can))").search("VP")[0].line()
        '<text>:1: I **can**'
        """
        return concordance.render(replace(self._batch, look=Presentation(colour=colour))).rstrip(
            "\n"
        )

    @cached_property
    def captures(self) -> dict[str, MatchedNode]:
        """The nodes that the pattern named, without any that an optional part left unbound.

        >>> Corpus("(S (NP I) (VP can))").search("S < NP=subject")[0].captures
        {'subject': <NP 'I'>}
        """
        nodes = self._found.rows.captures
        return {
            name: MatchedNode(self._shard, int(nodes[name][self._row]), fields)
            for name, fields in self._fields["captures"].items()
        }

    def neighbours(self, distance: int = 1) -> dict[int, str]:
        """Its sentence and those around it, by their numbers, as far as its shard has them.

        >>> Corpus("(S (V Go)) (S (V Stop)) (S (V Wait))").search("Go")[0].neighbours()
        {1: 'Go', 2: 'Stop'}
        """
        return sentences_around(self._source, int(self._shard.tree_of[self._node]), distance)

    def sentences_around(self, distance: int = 1) -> dict[int, Sentence]:
        """As `neighbours`, but each has its `words` by their numbers, and its metadata as `meta`.

        >>> Corpus("(S (V Go) (P on))").search("Go")[0].sentences_around()
        {1: Sentence(words={1: 'Go', 2: 'on'}, meta={})}
        """
        source, tree = self._source, int(self._shard.tree_of[self._node])
        names, shift = sorted(metadata_names(source)), tree - int(source.sentence_of[tree])
        return {n: _sentence(source, n + shift, names) for n in self.neighbours(distance)}

    def html(self) -> str:
        """Its line of the concordance, as a list item.

        >>> "<mark>must</mark>" in Corpus.sample().search("must")[0].html()
        True
        """
        return concordance.render(self._batch, concordance.HTML)

    def svg(self, arcs: bool | None = None) -> str:
        """Its sentence drawn, with the match and its captures coloured.

        `arcs` asks for just its dependencies, if it has any, or for just its phrases. Otherwise the
        pattern decides.

        >>> Corpus.sample().search("must")[0].svg()[:4]
        '<svg'
        """
        from vpematch.report.drawing import draw

        return draw(self._batch.founds[0], arcs)

    def _repr_svg_(self) -> str:
        return self.svg()

    @cached_property
    def _batch(self) -> Batch:
        return Batch(self._source, [take_rows(self._found, np.array([self._row]))])


def matches_of(batch: Batch) -> list[Match]:
    shard, founds, fields = batch.shard, batch.founds, records(batch)
    return [Match(shard, founds[owner], row, fields[owner][row]) for owner, row in batch.places]


def _sentence(shard: Shard, tree: int, names: list[str]) -> Sentence:
    words = shard.numbered_words(tree)
    numbers = np.flatnonzero(words >= 0)
    forms = shard.forms.take(words.take(numbers)).compact().tolist()
    meta = {name: metadata(shard, np.array([tree]), name).tolist()[0] for name in names}
    return Sentence(
        dict(zip((numbers + 1).tolist(), forms, strict=True)),
        {name: value for name, value in meta.items() if value},
    )


def _nltk_tree(shard: Shard, top: int) -> Any:
    from nltk import Tree

    nodes = np.arange(top, shard.end[top])
    labels = [shard.label.vocabulary[code] for code in shard.label.codes.take(nodes).tolist()]
    pairs = zip(labels, shard.is_leaf.take(nodes).tolist(), strict=True)
    built: list[Any] = [label if is_leaf else Tree(label, []) for label, is_leaf in pairs]
    for child, parent in zip(built[1:], (shard.parent.take(nodes[1:]) - top).tolist(), strict=True):
        built[parent].append(child)
    return built[0]
