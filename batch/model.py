"""A trained model: a folder of safetensors and one JSON card. Nothing in it is unpickled."""

import hashlib
from collections.abc import Mapping
from typing import TYPE_CHECKING

import msgspec
from msgspec import Struct

from boxrec.batch.encoders import EncoderSpec
from boxrec.batch.scorers import SCORERS, Shape
from boxrec.shared.errors import BoxrecError, DamagedError, MissingError
from boxrec.shared.release import StoredFile
from boxrec.shared.storage import Folder

if TYPE_CHECKING:
    from boxrec.batch.scorers.base import Scorer

FORMAT = 1
CARD = "model.json"
ENCODER, SCORER, RETRIEVAL = "encoder.safetensors", "scorer.safetensors", "retrieval.safetensors"


class PairCard(Struct, frozen=True):
    """One slot pair's threshold, and how it did on held-out labels.

    The defaults are the stylist's. Its threshold, which small shops keep, stops only a broken rule.
    """

    threshold: int = 40  # the least score that matches, out of 255
    effort: int = 0  # the fastest setting of the scorer that kept to the plain formula
    held_out: int = 0  # true pairs
    auc: float | None = None
    true_kept: float | None = None
    passing: float = 0.45  # the share of all pairs that match


class Card(Struct, frozen=True, kw_only=True):
    format: int = FORMAT
    scorer: str
    encoder: EncoderSpec
    pairs: dict[str, PairCard]  # in the order of the scorer's weights
    sizes: dict[str, int]
    widths: tuple[int, int]
    photo_bytes: int  # in the table of features
    vocabulary: tuple[str, ...]
    files: tuple[StoredFile, ...] = ()

    def load_scorer(self, weights: bytes) -> "Scorer":
        import safetensors.torch
        import torch

        with torch.device("meta"):
            scorer = SCORERS[self.scorer].build(
                Shape(tuple(self.pairs), len(self.vocabulary), self.sizes, self.widths)
            )
        scorer.load_state_dict(safetensors.torch.load(weights), assign=True)
        return scorer.eval().requires_grad_(False)


class _Version(Struct):
    format: int


class Model:
    """Opening reads the card alone."""

    def __init__(self, folder: Folder) -> None:
        self.folder = folder
        try:
            self._text = folder.read(CARD)
            if (version := msgspec.json.decode(self._text, type=_Version).format) > FORMAT:
                raise BoxrecError(
                    f"{folder} has format {version}, and this boxrec reads up to {FORMAT}; upgrade it"
                )
            self.card = msgspec.json.decode(self._text, type=Card)
        except MissingError as error:
            raise MissingError(f"there is no model in {folder}; make one with boxrec train") from error
        except (msgspec.DecodeError, UnicodeDecodeError) as error:
            raise DamagedError(f"{folder.address(CARD)} is damaged: {error}") from error
        if self.card.scorer not in SCORERS:
            raise BoxrecError(f'{folder} needs the scorer "{self.card.scorer}", which this boxrec lacks')

    def read(self, name: str) -> bytes:
        content = self.folder.read(name)
        if StoredFile.of(name, content) not in self.card.files:
            raise DamagedError(
                f"{self.folder.address(name)} is damaged; pass a sound copy as --model, with --rebuild"
            )
        return content

    def is_in(self, store: Folder) -> bool:
        sizes = {
            name.rpartition("/")[2]: entry.size
            for name, entry in store.entries(f"models/{self.hash}").items()
        }
        return CARD in sizes and all(sizes.get(file.name) == file.size for file in self.card.files)

    def save(self, folder: Folder) -> None:
        """The card goes last, so that a folder with a card is whole."""
        for file in self.card.files:
            folder.write(file.name, self.read(file.name))
        folder.write(CARD, self._text)
        folder.flush([*(file.name for file in self.card.files), CARD])

    def copy_to(self, store: Folder) -> None:
        self.save(_place(store, self.hash))

    @property
    def hash(self) -> str:
        return hashlib.sha256(self._text).hexdigest()[:16]


class NewModel(Model):
    """One that is still in memory."""

    def __init__(self, card: Card, files: Mapping[str, bytes]) -> None:
        self.card = msgspec.structs.replace(card, files=tuple(StoredFile.of(*file) for file in files.items()))
        self._text = msgspec.json.format(msgspec.json.encode(self.card))
        self._files = files

    def read(self, name: str) -> bytes:
        return self._files[name]


def stored_model(store: Folder, hash: str) -> Model:
    return Model(_place(store, hash))


def _place(store: Folder, hash: str) -> Folder:
    return Folder.at(store.address(f"models/{hash}"))
