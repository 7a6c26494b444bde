"""A frozen pretrained encoder's view of one word in its context."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from copy import deepcopy
from functools import cache, cached_property, partial
from hashlib import sha256
from importlib.util import find_spec
from itertools import chain, groupby
from operator import itemgetter
from pathlib import Path
from threading import Lock
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from vpematch.arrays import Ints
from vpematch.corpus.shard import Shard
from vpematch.errors import VpematchError
from vpematch.learn.matrix import Matrix
from vpematch.learn.state_cache import StateCache

DEFAULT_ENCODER = "FacebookAI/roberta-base"
PINNED = {DEFAULT_ENCODER: "e2da8e2f811d1448a5b465c236feacd80ffbac7b"}
"""The commit on the hub, for a model that records none."""
HUB_SECONDS = 10
"""How long the hub may take to answer before it is taken to be out of reach."""
WINDOW = 22, 10
"""The words before the one in question, and after it."""
WORD_CHARS = 24
"""A longer word, such as an address, is cut, so that every window fits the encoder."""
DEPTH = 5 / 6
"""The share of the layers to run. The last ones serve the encoder's own task, and do worse."""
BATCH_WINDOWS = 32

PLAIN_QUOTES = {"``": '"', "''": '"'}
JOINS_LEFT = re.compile(r"[.,;:!?%)\]”]+|n't|'(s|re|m|ve|d|ll|')", re.IGNORECASE)
JOINS_RIGHT = ("``", "“", "(", "[")

Taps: TypeAlias = Sequence[tuple[int, int]]
"""The states to take: each of a word (1 is the next) in a layer (-1 is the last that is run)."""
Tapped: TypeAlias = tuple[tuple[int, ...], tuple[int, ...]]
"""The pieces of a window, and the place of each tap among them."""


class TextWindow(NamedTuple):
    text: str
    places: tuple[int, ...]
    """The first character of each word."""
    number: int
    """The word that it is about."""


class Pieces(NamedTuple):
    """A window as the encoder's tokenizer cuts it."""

    ids: tuple[int, ...]
    at: int
    """The first piece of the word that it is about."""


def windows(
    shard: Shard, words: Ints, lead: int, size: tuple[int, int] = WINDOW
) -> list[TextWindow]:
    """The text around each word, back into `lead` earlier sentences of its document at most."""
    before, after = size
    trees = shard.tree_of.take(shard.words.take(words))
    first_trees = np.maximum(trees - lead, shard.document_start.take(trees))
    starts = np.maximum(words - before, shard.tree_word_start.take(first_trees))
    stops = np.minimum(words + after + 1, shard.tree_word_start.take(trees + 1))
    return [
        _untokenised(shard.forms.take(np.arange(start, stop)).tolist(), word - start)
        for start, word, stop in zip(starts.tolist(), words.tolist(), stops.tolist(), strict=True)
    ]


def _untokenised(words: Sequence[str], number: int) -> TextWindow:
    """Encoders learnt from running text, so "did n't ," is put back together."""
    text, places = "", []
    for count, word in enumerate(words):
        plain = word.replace("’", "'")[:WORD_CHARS]
        if not JOINS_LEFT.fullmatch(plain) and not (count and words[count - 1] in JOINS_RIGHT):
            text += " "
        places.append(len(text))
        text += PLAIN_QUOTES.get(plain, plain)
    return TextWindow(text.encode(errors="replace").decode(), tuple(places), number)


class Encoder:
    def __init__(self, name: str, revision: str | None = None) -> None:
        import torch
        import transformers

        self.revision = revision
        transformers.logging.set_verbosity_error()  # type: ignore[no-untyped-call]
        transformers.logging.disable_progress_bar()  # type: ignore[no-untyped-call]
        # Shards run side by side, a worker to a core.
        os.environ.setdefault("TOKENIZERS_PARALLELISM", "false")
        if hasattr(os, "register_at_fork"):
            os.register_at_fork(after_in_child=lambda: torch.set_num_threads(1))
        # A model file may come from a stranger, so the encoder that it names must be data only.
        safe: dict[str, Any] = {"trust_remote_code": False}
        safe |= {} if Path(name).is_dir() else {"revision": revision}
        config = transformers.AutoConfig.from_pretrained(name, **safe)
        config.num_hidden_layers = max(1, round(DEPTH * config.num_hidden_layers))
        self.tokenizer = transformers.AutoTokenizer.from_pretrained(name, **safe)
        if len(self.tokenizer) <= len(self.tokenizer.all_special_ids):
            raise OSError("its tokenizer's files are missing")
        network = transformers.AutoModel.from_pretrained(
            name, config=config, use_safetensors=True, dtype=torch.float32, **safe
        )
        self.signature = float(network.get_input_embeddings().weight.detach()[:100].abs().sum())
        """Tells this encoder from another of the same shape."""
        gpu = torch.accelerator.current_accelerator() if torch.accelerator.is_available() else None
        # Eight-bit integers are four times as fast as float32, but their scores depend on the rest
        # of the batch. On ewt-dev they changed 5 decisions of vpc, which accepts 146; bfloat16, 1.
        is_halved = not gpu and _has_quick_bfloat16()
        self.network = network.to(gpu or "cpu", torch.bfloat16 if is_halved else torch.float32)
        self._turn: AbstractContextManager[object] = Lock() if gpu else nullcontext()
        """Threads that search shards side by side take turns on a GPU."""
        self._tokenizing = Lock()
        # A folder's tokenizer may not know the limit. RoBERTa keeps two positions for padding.
        positions = getattr(config, "max_position_embeddings", None) or np.inf
        if self.tokenizer.model_max_length > positions:
            self.tokenizer.model_max_length = positions - 2
        self._state_size: int = config.hidden_size
        self._layers: int = config.num_hidden_layers
        self.heads = config.num_hidden_layers * config.num_attention_heads

    def width(self, taps: Taps) -> int:
        return self._state_size * len(self._present(taps))

    def _present(self, taps: Taps) -> Taps:
        """A shallow encoder lacks some layers."""
        return [(offset, layer) for offset, layer in taps if -layer <= self._layers + 1]

    def states(self, texts: Sequence[TextWindow], taps: Taps, kept: StateCache) -> Matrix:
        """A row for each window, with its states side by side."""
        states = np.zeros((len(texts), self.width(taps)), np.float32)
        offsets, layers = zip(*self._present(taps), strict=True)
        asked = [self._tapped(text, offsets) for text in texts]
        order = sorted(range(len(asked)), key=lambda row: (len(asked[row][0]), asked[row]))
        work = partial(self._states, layers)
        found = kept.map(work, [asked[row] for row in order], f"{self._maker} {layers}")
        for row, own in zip(order, found, strict=True):
            states[row] = own
        return states

    def _cut(self, text: str, truncation: bool = False) -> Any:
        """The tokenizer keeps `truncation` as a setting, which another thread could change."""
        with self._tokenizing:
            return self.tokenizer(text, truncation=truncation)

    def _tapped(self, window: TextWindow, offsets: Sequence[int]) -> Tapped:
        """The encoder's marks for the start and the end of a text stand in for a missing word."""
        pieces, room = self._cut(window.text), self.tokenizer.model_max_length

        def first_piece(word: int) -> int:
            if word >= len(window.places):
                return len(pieces["input_ids"])
            return 0 if word < 0 else pieces.char_to_token(window.places[word]) or 0

        start = max(0, first_piece(window.number) - room // 2)
        ids = tuple(pieces["input_ids"][start : start + room])
        places = (first_piece(window.number + offset) - start for offset in offsets)
        return ids, tuple(min(max(place, 0), len(ids) - 1) for place in places)

    def _states(self, layers: Sequence[int], asked: list[Tapped]) -> Iterator[Matrix]:
        """Windows of one length need no padding, and those with the same text are read once."""
        import torch

        for _, alike in groupby(asked, lambda own: len(own[0])):
            texts = [(ids, [own[1] for own in same]) for ids, same in groupby(alike, itemgetter(0))]
            for first in range(0, len(texts), BATCH_WINDOWS):
                batch, places = zip(*texts[first : first + BATCH_WINDOWS], strict=True)
                rows = [row for row, own in enumerate(places) for _ in own]
                taps = zip(layers, zip(*chain(*places), strict=True), strict=True)
                with self._turn, torch.inference_mode():
                    given = torch.tensor(batch, device=self.network.device)
                    output = self.network(given, output_hidden_states=True).hidden_states
                    found = [output[layer][rows, list(at)] for layer, at in taps]
                    states = torch.cat(found, dim=1).float().cpu().numpy()
                yield from states

    def attention(
        self, texts: Sequence[TextWindow], kept: StateCache
    ) -> Iterator[tuple[Matrix, Ints]]:
        """How much each head attends from a window's word to each piece of its text, by piece.

        With it come the pieces at which the words start, and the one after them. They stop where
        the encoder's room does, and there are none if the window's word lies beyond that.
        """
        asked, bounds = [], []
        for text, places, number in texts:
            pieces = self._cut(text, truncation=True)
            ids = tuple(pieces["input_ids"])
            room = max(stop for _, stop in pieces.encodings[0].offsets)
            starts = [pieces.char_to_token(place) or 0 for place in places if place < room]
            is_read = number < len(starts)
            asked.append(Pieces(ids, starts[number] if is_read else 0))
            bounds.append(np.array([*starts, len(ids) - 1] if is_read else [], int))
        found = kept.map(self._attention, asked, f"{self._maker} attention")
        return zip((own.reshape(self.heads, -1).T for own in found), bounds, strict=True)

    def _attention(self, asked: list[Pieces]) -> Iterator[Matrix]:
        import torch

        for ids, at in asked:
            with self._turn, torch.inference_mode():
                given = torch.tensor([ids], device=self.network.device)
                layers = self._attentive(given, output_attentions=True).attentions
                looks = torch.cat([layer[0, :, at] for layer in layers]).float().cpu().numpy()
            yield looks

    @cached_property
    def _maker(self) -> str:
        """For the cache: a sample of every layer's weights, and how they are run."""
        # A pooler plays no part here, and where the files have none it is made up at random.
        weights = (own for name, own in self.network.named_parameters() if "pooler" not in name)
        sample = [own.flatten()[:: own.numel() // 64 + 1].tolist() for own in weights]
        return sha256(f"{sample} {self.network.dtype} {self.heads}".encode()).hexdigest()

    @cached_property
    def _attentive(self) -> Any:
        """The same weights, run in the slower way that shows the attention."""
        network = deepcopy(self.network, {id(own): own for own in self.network.parameters()})
        network.set_attn_implementation("eager")
        return network


def _has_quick_bfloat16() -> bool:
    import torch

    if not hasattr(torch.cpu, "get_capabilities"):  # Older versions have only a private way.
        return bool(torch.cpu._is_avx512_bf16_supported())
    abilities = torch.cpu.get_capabilities()
    return bool(abilities.get("avx512_bf16") or abilities.get("amx_bf16"))


def chosen_encoder(default: str = DEFAULT_ENCODER) -> str:
    return os.environ.get("VPEMATCH_ENCODER") or default


@cache
def load_encoder(name: str, revision: str | None = None) -> Encoder:
    """`name` is that of a model on the Hugging Face hub, or a folder."""
    if not (find_spec("torch") and find_spec("transformers")):
        raise VpematchError(
            "--neural needs PyTorch and transformers: pip install 'vpematch[neural]'"
        )
    try:
        # Loading would start PyTorch's threads, and no worker is forked beside a thread.
        with torch_threads(1):
            if Path(name).is_dir():
                return Encoder(name)
            revision = revision or PINNED.get(name)
            return _cached(name, revision) or _downloaded(name, revision)
    # The hub's client, its HTTP library and safetensors each have errors of their own.
    except Exception as error:
        reason = str(error).strip().partition("\n")[0] or type(error).__name__
        raise VpematchError(
            f"cannot load the encoder {name}: {reason}\n"
            "VPEMATCH_ENCODER may name a folder that holds a copy."
        ) from None


@contextmanager
def torch_threads(count: int | None) -> Iterator[None]:
    import torch

    threads = torch.get_num_threads()
    torch.set_num_threads(min(count or threads, threads))
    try:
        yield
    finally:
        torch.set_num_threads(threads)


def _cached(name: str, revision: str | None) -> Encoder | None:
    """Read as a folder, since by name transformers asks the hub about files that it lacks."""
    from huggingface_hub import try_to_load_from_cache

    config = try_to_load_from_cache(name, "config.json", revision=revision)
    if isinstance(config, str):
        with suppress(OSError, ValueError):  # A download may have been cut short.
            return Encoder(str(Path(config).parent), Path(config).parent.name)
    return None


def _downloaded(name: str, revision: str | None) -> Encoder:
    """One short question comes first, since a download tries again and again for minutes."""
    from huggingface_hub import get_hf_file_metadata, hf_hub_url

    try:
        address = hf_hub_url(name, "config.json", revision=revision)
        commit = get_hf_file_metadata(address, timeout=HUB_SECONDS).commit_hash
    except Exception as error:
        raise OSError(
            f"it is not on this machine, and the Hugging Face hub did not supply it: {error}"
        ) from None
    return Encoder(name, commit)
