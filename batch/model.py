"""A trained model: a folder of safetensors and one JSON card. Nothing in it is unpickled."""

import hashlib
from collections.abc import Mapping
from contextlib import suppress
from typing import TYPE_CHECKING, Annotated

import msgspec
from msgspec import Meta, Struct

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
_REMEDY = "pass a sound copy of the model as --model, with --rebuild"


class PairCard(Struct, frozen=True):
    """One slot pair's threshold, and how it did on held-out labels.

    The defaults are the stylist's. Its threshold, which small shops keep, stops only a broken rule.
    """

    threshold: Annotated[int, Meta(ge=1, le=255)] = 40  # the least score that matches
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
        try:
            scorer.load_state_dict(safetensors.torch.load(weights), assign=True)
        except RuntimeError as error:
            raise DamagedError(f"the model's {CARD} does not describe its {SCORER}; {_REMEDY}") from error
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
        try:
            content = self.folder.read(name)
        except MissingError as error:
            raise MissingError(f"{error}; {_REMEDY}") from error
        if StoredFile.of(name, content) not in self.card.files:
            raise DamagedError(f"{self.folder.address(name)} is damaged; {_REMEDY}")
        return content

    def save(self, folder: Folder) -> None:
        """The card goes last, so that a new folder with a card is whole."""
        files = {file.name: self.read(file.name) for file in self.card.files}
        folder.write_together(files | {CARD: self._text})

    def copy_to(self, store: Folder, trusting: bool) -> None:
        """If `trusting`, a copy that is there already stays, so long as its card and sizes are right."""
        place = _place(store, self.hash)
        if trusting:
            sizes = {name: entry.size for name, entry in store.entries(f"models/{self.hash}").items()}
            named = {f"models/{self.hash}/{file.name}": file.size for file in self.card.files}
            with suppress(MissingError):
                if named.items() <= sizes.items() and place.read(CARD) == self._text:
                    return
        self.save(place)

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


class _StoredModel(Model):
    """A store's own copy."""

    def copy_to(self, store: Folder, trusting: bool) -> None:
        pass


def stored_model(store: Folder, hash: str) -> Model:
    place = _place(store, hash)
    with suppress(MissingError, DamagedError):
        if (model := _StoredModel(place)).hash == hash:
            return model
    raise DamagedError(f"{place.address(CARD)} is missing or damaged; {_REMEDY}")


def _place(store: Folder, hash: str) -> Folder:
    return Folder.at(store.address(f"models/{hash}"))
