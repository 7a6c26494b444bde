"""What editing trees and editing words share: names, conditionals and new labels."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from functools import lru_cache

import numpy as np

from vpematch import limits
from vpematch.arrays import NONE, Ints, Mask, number_rows
from vpematch.corpus.strings import Strings
from vpematch.language import edits as e
from vpematch.language.substitution import substituted


class EditFault(Exception):
    """An edit cannot be made in the tree with this number in its shard."""

    def __init__(self, tree: int, problem: str) -> None:
        self.tree, self.problem = tree, problem


class Editor(ABC):
    """Makes a rule's edits at one match in each of some trees, in all of them at once.

    A row is a match, and so a tree.
    """

    def __init__(
        self, trees: Ints, names: Mapping[str, Ints], variables: Mapping[str, Strings]
    ) -> None:
        self.trees, self.names, self._variables = trees, dict(names), variables
        self._edit: e.Edit | None = None

    @abstractmethod
    def labels(self, nodes: Ints) -> Strings:
        """As they are now."""

    @abstractmethod
    def apply(self, edit: e.Operation | e.Assignment, rows: Ints) -> None: ...

    def run(self, edits: Iterable[e.Edit], rows: Ints) -> None:
        for edit in edits:
            if isinstance(edit, e.IfExists):
                exists = self.bound(edit.name).take(rows) != NONE
                self.run(edit.edits, rows.compress(exists != edit.negated))
            elif len(rows):
                self._edit = edit
                self.apply(edit, rows)

    def refuse(self, rows: Ints, is_faulty: "Mask | bool", problem: str) -> None:
        if np.any(is_faulty):
            verb = self._edit.verb if isinstance(self._edit, e.Operation) else "set"
            raise EditFault(self.trees[rows[np.argmax(is_faulty)]], f"{verb}: {problem}")

    def bound(self, name: str) -> Ints:
        return self.names[name] if name in self.names else np.full(len(self.trees), NONE)

    def named(self, name: str, rows: Ints) -> Ints:
        self.refuse(rows, name not in self.names, f"no node is called `{name}`")
        nodes = self.names[name].take(rows)
        self.refuse(rows, nodes == NONE, f"`{name}` is unbound here; use `if exists {name} ...`")
        return nodes

    def new_labels(self, new: e.NewLabel, nodes: Ints, rows: Ints) -> tuple[list[str], Ints]:
        """Some labels, and which of them each node gets."""
        names = tuple(e.names_in_label(new))
        columns = [self.labels(nodes), *(self._text(name, rows) for name in names)]
        firsts, groups = number_rows([column.codes for column in columns])
        texts = ([own.vocabulary[n] for n in own.codes.take(firsts).tolist()] for own in columns)
        labels = [_new_label(new, names, *own) for own in zip(*texts, strict=True)]
        self.check_lengths(labels, rows.take(firsts))
        return labels, groups

    def check_lengths(self, texts: list[str], rows: Ints) -> None:
        self.refuse(
            rows,
            np.fromiter(map(len, texts), int) > limits.LABEL_CHARS,
            f"a label has grown past the limit of {limits.LABEL_CHARS:,} characters, "
            "so this rule seems never to end",
        )

    def _text(self, name: str, rows: Ints) -> Strings:
        if not name.startswith("%"):
            return self.labels(self.named(name, rows))
        values = self._variables.get(name[1:], Strings.missing(len(self.trees))).take(rows)
        self.refuse(rows, values.codes == NONE, f"the variable `{name[1:]}` has no value here")
        return values


@lru_cache(maxsize=4096)
def _new_label(new: e.NewLabel, names: tuple[str, ...], old: str, *values: str) -> str:
    return substituted(new, old, dict(zip(names, values, strict=True)))
