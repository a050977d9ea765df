"""A trained bundle ranker: a folder with a JSON card and one safetensors file. Nothing is unpickled."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated

import msgspec
import numpy as np
import safetensors.numpy
from scipy.sparse import csr_array

from boxrec.batch.bundles.choices import Choices, counts, ones
from boxrec.batch.bundles.protocols import Scorer
from boxrec.batch.bundles.rankers import RANKERS, Weights, ranker
from boxrec.shared.errors import BoxrecError, DamagedError, MissingError
from boxrec.shared.release import checksum
from boxrec.shared.storage import Folder

FORMAT = 1
CARD = "bundle-ranker.json"
_MATRICES = ("chosen", "liked", "contents")

_Word = Annotated[str, msgspec.Meta(pattern=r"^\w+$")]


class _Version(msgspec.Struct, frozen=True):
    format: int


class _Card(_Version, frozen=True):
    ranker: _Word
    checksum: _Word

    @property
    def file(self) -> str:
        return f"{self.ranker}-{self.checksum}.safetensors"


class _Index(msgspec.Struct, frozen=True):
    users: list[str]
    bundles: list[str]
    shapes: dict[str, tuple[int, int]]


@dataclass(frozen=True)
class BundleModel:
    ranker: str
    choices: Choices
    weights: Weights

    def scores(self, users: np.ndarray) -> np.ndarray:
        """(users, bundles). For someone with no history, they are the bundles' popularity."""
        scores = np.tile(self._popularity, (len(users), 1))
        if (known := self._history_lengths[users] > 0).any():
            scores[known] = self._scorer(users[known])
        return scores

    def save(self, folder: Folder) -> None:
        """The card goes last, so the folder holds the former model until this one is whole."""
        content = safetensors.numpy.save(
            _arrays(self.choices)
            | {name: np.ascontiguousarray(array) for name, array in self.weights.items()}
        )
        card, former = _Card(FORMAT, self.ranker, checksum(content)), None
        with suppress(BoxrecError):
            former = _read_card(folder)
        for name, part in ((card.file, content), (CARD, msgspec.json.format(msgspec.json.encode(card)))):
            folder.write(name, part)
            folder.flush([name])
        if former and former.file != card.file:
            folder.delete(former.file)

    @classmethod
    def load(cls, folder: Folder) -> "BundleModel":
        card = _read_card(folder)
        if card.ranker not in RANKERS:
            raise BoxrecError(f'{folder} needs the ranker "{card.ranker}", which this boxrec lacks')
        content = folder.read(card.file)
        if checksum(content) != card.checksum:
            raise DamagedError(f"{folder.address(card.file)} is damaged; train the ranker again")
        arrays = safetensors.numpy.load(content)
        index = msgspec.json.decode(arrays.pop("index").data, type=_Index)
        matrices = (ones(arrays[name][0], arrays[name][1], index.shapes[name]) for name in _MATRICES)
        weights = {name: array for name, array in arrays.items() if name not in _MATRICES}
        return cls(card.ranker, Choices(index.users, index.bundles, *matrices), weights)

    @cached_property
    def _scorer(self) -> Scorer:
        return ranker(self.ranker).scorer(self.choices, self.weights)

    @cached_property
    def _popularity(self) -> np.ndarray:
        return self.choices.chosen.sum(0)

    @cached_property
    def _history_lengths(self) -> np.ndarray:
        return np.asarray(counts(self.choices.chosen) + counts(self.choices.liked))


def _arrays(choices: Choices) -> Weights:
    matrices: dict[str, csr_array] = {name: getattr(choices, name) for name in _MATRICES}
    index = _Index(choices.users, choices.bundles, {name: matrix.shape for name, matrix in matrices.items()})
    pairs = {name: np.stack(matrix.nonzero()) for name, matrix in matrices.items()}
    return pairs | {"index": np.frombuffer(msgspec.json.encode(index), np.uint8)}


def _read_card(folder: Folder) -> _Card:
    try:
        text = folder.read(CARD)
        if (version := msgspec.json.decode(text, type=_Version).format) > FORMAT:
            raise BoxrecError(
                f"{folder} has format {version}, and this boxrec reads up to {FORMAT}; upgrade it"
            )
        return msgspec.json.decode(text, type=_Card)
    except MissingError as error:
        raise MissingError(
            f"there is no bundle ranker in {folder}; make one with boxrec bundles train"
        ) from error
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise DamagedError(f"{folder.address(CARD)} is damaged: {error}") from error
