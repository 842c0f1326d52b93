"""A local ONNX sentence model. Slow to import, so imported only where it is about to be used."""

import re
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache, cached_property
from pathlib import Path

import numpy as np
import onnxruntime
import tokenizers
from numpy.typing import NDArray

from mnemo.errors import MnemoError, describe
from mnemo.search.model import POOLING, TOKENIZER, network_file
from mnemo.search.parallel import usable_cores
from mnemo.textfile import fold
from mnemo.vault.settings import read_json_object

Floats = NDArray[np.float32]

_MAX_TOKENS = 256
_PLAIN_WORD = 0.3  # the emphasis on stop words and punctuation
# How alike a model finds these is what it calls "nothing in common": near 0 for some models, 0.7 for others.
_UNRELATED = (
    "The ferry leaves the harbour at dawn.",
    "Prime numbers have exactly two divisors.",
    "She seasoned the soup with thyme.",
    "Interest rates rose again last quarter.",
)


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

    def texts(self, texts: Sequence[str]) -> Floats:
        with ThreadPoolExecutor(usable_cores()) as pool:
            return np.stack(list(pool.map(self._embed, (self._text_prefix + text for text in texts))))

    def query(self, text: str, emphasis: Mapping[str, float] | None = None) -> Floats:
        """Embed a query. `emphasis` weighs words from 0 to 1, so that a name in every note does not drown the rest."""
        words = dict(emphasis or {})
        # Some models have other tokens for "Data" than for "data".
        words |= {typed: words[fold(typed)] for typed in re.findall(r"\w+", text) if fold(typed) in words}
        weights = {token: weight for word, weight in words.items() for token in self._pieces(word)}
        return self._embed(self._query_prefix + text, weights)

    def likeness(self, cosines: Floats) -> Floats:
        """Cosines on one scale for every model: 0 for unrelated texts, 1 for the same."""
        return ((cosines - self._baseline) / (1 - self._baseline)).astype(np.float32)

    def is_gibberish(self, text: str) -> bool:
        """Whether the model must spell the words out piece by piece, which puts them near any other such text."""
        pieces, words = len(self._pieces(text)), text.split()
        # A compound such as "Rechnungsnummern" has many pieces too, but long ones, which such a model understands.
        is_compound = self._is_multilingual and sum(map(len, words)) >= 2.5 * pieces
        return text.isascii() and pieces > 2.4 * len(words) and not is_compound

    @cached_property
    def _is_multilingual(self) -> bool:
        return all(len(self._pieces(word)) == 1 for word in ("nicht", "aussi", "porque"))

    def _pieces(self, text: str) -> list[int]:
        return self._tokenizer.encode(text, add_special_tokens=False, padding=None).ids

    @cached_property
    def _baseline(self) -> float:
        vectors = np.stack([self.query(text) for text in _UNRELATED])
        return max(float((vectors @ vectors.T)[np.triu_indices(len(vectors), 1)].mean()), 0.0)

    def _embed(self, text: str, weights: Mapping[int, float] | None = None) -> Floats:
        ids = np.array([self._tokenizer.encode(text, padding=None, truncation=self._truncation).ids], dtype=np.int64)
        feed = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        vector = self._session.run(None, {name: feed[name] for name in self._inputs})[0][0]
        if vector.ndim == 2:  # one for each token
            shares = [weights.get(token, _PLAIN_WORD) for token in ids[0].tolist()] if weights else None
            vector = vector[0] if self._first_token else np.average(vector, axis=0, weights=shares)
        return np.asarray(vector / max(np.linalg.norm(vector), 1e-9), dtype=np.float32)


@cache
def load_embedder(folder: Path) -> Embedder:
    return Embedder(folder)
