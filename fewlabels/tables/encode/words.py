"""Decide when two cells of a label or category column say the same thing."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fewlabels.tables.table import as_text

_SHORT_WORDS = {"no", "ok", "on", "up", "ja", "si"}
_PUNCTUATION = str.maketrans("\u2018\u2019\u2013\u2212", "''--", "\u200b\ufeff\x00")
_WHOLE_NUMBER = re.compile(r"([-+]?\d+)(\.0+|,00?)")


class Words(NamedTuple):
    """A column's distinct words, and each row's index into them."""

    distinct: list[str]
    code: np.ndarray

    def counts(self) -> Counter[str]:
        """How many rows hold each word. Empty cells are not counted."""
        counts: Counter[str] = Counter()
        for word, count in zip(self.distinct, np.bincount(self.code).tolist(), strict=True):
            counts[word] += count
        del counts[""]
        return counts


def read_words(cells: pa.Array, missing: Iterable[str] = ()) -> Words:
    """Tidy each cell. Blank, "?" and the `missing` words become "", and 3.0 becomes 3."""
    coded = as_text(cells).dictionary_encode()
    empty = {tidy(word).casefold() for word in missing}
    words = map(tidy, coded.dictionary.to_pylist())
    distinct = ["" if word.casefold() in empty else word for word in words]
    return Words(distinct, coded.indices.to_numpy())


def letters_at(cells: pa.Array, position: int) -> pa.Array:
    """One letter of each sequence."""
    sequences = pc.utf8_upper(pc.utf8_trim_whitespace(as_text(cells)))
    return pc.utf8_slice_codeunits(sequences, position, position + 1)


def tidy(word: str) -> str:
    word = " ".join(unicodedata.normalize("NFKC", word).translate(_PUNCTUATION).split())
    whole = _WHOLE_NUMBER.fullmatch(word)
    return whole[1] if whole else "" if word == "?" else word


def word_key(word: str) -> str:
    """A word without its letter case and a closing full stop."""
    return re.sub(r"(?<=[^\W\d])\.$", "", word.casefold())


def case_variants(counts: Counter[str]) -> list[list[str]]:
    """The groups of words that share a `word_key`, each with its commonest first."""
    groups: dict[str, list[str]] = {}
    for word in sorted(counts, key=lambda word: (-counts[word], word)):
        groups.setdefault(word_key(word), []).append(word)
    return [group for group in groups.values() if len(group) > 1]


def case_may_matter(variants: list[str]) -> bool:
    """True for symbols (a and A), genotypes (AaBb) and ratings (AAA and Aaa), not for words."""
    for spellings in zip(*(re.findall(r"[^\W\d_]+", word) for word in variants), strict=False):
        word = spellings[0].casefold()
        is_word = word in _SHORT_WORDS or not re.fullmatch(r".{1,2}|((.)\2+)+", word)
        usual = all(s.islower() or s.isupper() or s.istitle() for s in spellings)
        if len(set(spellings)) > 1 and not (is_word and usual):
            return True
    return False
