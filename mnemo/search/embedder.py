"""A local ONNX sentence model. Slow to import, so imported only where it is about to be used."""

import re
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np
import onnxruntime
import tokenizers
from numpy.typing import NDArray

from mnemo.errors import MnemoError, describe
from mnemo.search.model import POOLING, TOKENIZER, network_file
from mnemo.search.parallel import usable_cores
from mnemo.text.words import is_latin
from mnemo.textfile import fold
from mnemo.vault.settings import read_json_object

Floats = NDArray[np.float32]

_MAX_TOKENS = 256
_PLAIN_WORD = 0.2  # the emphasis on stop words and punctuation
_SIGN_LOSS = 0.8  # a vector's cosine with its own signs
# How alike a model finds these is what it calls "nothing in common": near 0 for some models, 0.7 for others.
_UNRELATED = (
    "The ferry leaves the harbour at dawn.",
    "Prime numbers have exactly two divisors.",
    "She seasoned the soup with thyme.",
    "Interest rates rose again last quarter.",
)


class Embedding(NamedTuple):
    vector: Floats  # of the whole text
    tokens: Floats  # a row for each piece of a word, in its context

    @property
    def signs(self) -> bytes:
        """The tokens at a bit for each number, which ranks about as well in a thirty-second of the room."""
        return np.packbits(self.tokens > 0, axis=1).tobytes()


class Query(NamedTuple):
    embedding: Embedding
    shares: Floats  # of each token in the whole, together 1

    def by_word(self, signs: Sequence[bytes]) -> Floats:
        """For each text's `signs`, how well the query's tokens find a counterpart there.

        One vector for a whole text blurs its details. The root makes a fair match of every word count for more than a
        perfect match of some.
        """
        ours = self.embedding.tokens
        length, width = ours.shape[1], -(-ours.shape[1] // 8)
        bits = np.unpackbits(np.frombuffer(b"".join(signs), np.uint8).reshape(-1, width), axis=1, count=length)
        cosines = (2 * (bits.astype(np.float32) @ ours.T) - ours.sum(axis=1)) / (length**0.5 * _SIGN_LOSS)
        starts = np.cumsum([0, *(len(each) // width for each in signs[:-1])])
        return np.asarray(np.sqrt(np.maximum.reduceat(cosines, starts).clip(0, 1)) @ self.shares, np.float32)


class Embedder:
    def __init__(self, folder: Path) -> None:
        network = network_file(folder)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # texts run side by side instead, which needs no padding
        options.log_severity_level = 3
        try:
            self._tokenizer = tokenizers.Tokenizer.from_file(folder / TOKENIZER).compile()
            self._session = onnxruntime.InferenceSession(str(network), options, providers=["CPUExecutionProvider"])
        except Exception as error:  # both libraries raise plain Exceptions
            raise MnemoError(
                f"cannot load the model in {folder} ({describe(error)[:160]}); replace that folder"
            ) from None
        self._inputs = [each.name for each in self._session.get_inputs()]
        self._truncation = tokenizers.Truncation(_MAX_TOKENS)
        name = folder.name.lower()
        self._first_token = read_json_object(folder / POOLING).get("pooling_mode_cls_token", "bge-" in name)
        self._query_prefix, self._text_prefix = ("query: ", "passage: ") if "e5-" in name else ("", "")

    def texts(self, texts: Sequence[str]) -> list[Embedding]:
        with ThreadPoolExecutor(usable_cores()) as pool:
            return list(pool.map(self._embed, (self._ids(self._text_prefix + text) for text in texts)))

    def query(self, text: str, emphasis: Mapping[str, float] | None = None) -> Query:
        """Embed a query. `emphasis` weighs words from 0 to 1, so that a name in every note does not drown the rest."""
        ids, weights = self._ids(self._query_prefix + text), self._token_weights(text, emphasis or {})
        embedding = self._embed(ids)
        own = ids[1:-1] if len(embedding.tokens) > 1 else ids[:1]
        shares = np.array([_PLAIN_WORD + weights.get(token, 0) for token in own], np.float32)
        return Query(embedding, shares / shares.sum())

    def likeness(self, cosines: Floats) -> Floats:
        """Cosines on one scale for every model: 0 for unrelated texts, 1 for the same."""
        return _above(cosines, self._baselines[0])

    def word_likeness(self, query: Query, signs: Sequence[bytes]) -> Floats:
        """`Query.by_word` on that scale."""
        return _above(query.by_word(signs), self._baselines[1])

    def is_gibberish(self, text: str) -> bool:
        """Whether the model must spell the words out piece by piece, which puts them near any other such text."""
        pieces, words = len(self._pieces(text)), text.split()
        # A compound such as "Rechnungsnummern" has many pieces too, but long ones, which such a model understands.
        is_compound = self._is_multilingual and sum(map(len, words)) >= 2.5 * pieces
        return text.isascii() and pieces > 2.4 * len(words) and not is_compound

    def can_read(self, text: str) -> bool:
        """False for another script than an English model's, in which it finds any two texts alike."""
        foreign = sum(not is_latin(letter) for letter in text)
        is_english = not self._is_multilingual and len(self._pieces("seasoned")) == 1
        return not is_english or 3 * foreign <= sum(map(str.isalpha, text))

    @cached_property
    def _is_multilingual(self) -> bool:
        return all(len(self._pieces(word)) == 1 for word in ("nicht", "aussi", "porque"))

    def _pieces(self, text: str) -> list[int]:
        return self._tokenizer.encode(text, add_special_tokens=False, padding=None).ids

    def _ids(self, text: str) -> list[int]:
        return self._tokenizer.encode(text, padding=None, truncation=self._truncation).ids

    def _token_weights(self, text: str, emphasis: Mapping[str, float]) -> dict[int, float]:
        # Some models have other tokens for "Data" than for "data".
        typed = {word: emphasis[fold(word)] for word in re.findall(r"\w+", text) if fold(word) in emphasis}
        return {token: weight for word, weight in {**emphasis, **typed}.items() for token in self._pieces(word)}

    @cached_property
    def _baselines(self) -> tuple[float, float]:
        queries = [self.query(text) for text in _UNRELATED]
        vectors, signs = np.stack([each.embedding.vector for each in queries]), [q.embedding.signs for q in queries]
        by_word, others = np.stack([each.by_word(signs) for each in queries]), ~np.eye(len(queries), dtype=bool)
        return max(float((vectors @ vectors.T)[others].mean()), 0.0), float(by_word[others].mean())

    def _embed(self, ids: list[int]) -> Embedding:
        given = np.array([ids], dtype=np.int64)
        feed = {"input_ids": given, "attention_mask": np.ones_like(given), "token_type_ids": np.zeros_like(given)}
        output = self._session.run(None, {name: feed[name] for name in self._inputs})[0][0]
        tokens = np.atleast_2d(output)  # some models give only the whole text's vector
        mean = tokens.mean(axis=0)
        # Without the marks at either end, and with less of what the whole text has in common.
        own = (tokens[1:-1] if len(tokens) > 2 else tokens[:1]) - mean / 2
        return Embedding(unit_length(tokens[0] if self._first_token else mean), unit_length(own))


@cache
def load_embedder(folder: Path) -> Embedder:
    return Embedder(folder)


def _above(values: Floats, baseline: float) -> Floats:
    return ((values - baseline) / (1 - baseline)).astype(np.float32)


def unit_length(vectors: Floats) -> Floats:
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9), np.float32)
