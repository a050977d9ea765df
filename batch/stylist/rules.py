"""The stylist's score: each item becomes a short vector of traits, and a table of rules joins two of them."""

from collections.abc import Mapping, Sequence

import torch
from torch import Tensor, nn
from torch.nn.functional import embedding_bag, normalize, one_hot

from boxrec.batch.scorers.base import Features, principal_axes
from boxrec.batch.stylist import cues, palette
from boxrec.shared.slots import SLOTS

# What each rule adds to a logit whose spread is about 1.
FORMALITY_GAP = -1.6  # for each level between two garments' ranges
WEATHER_GAP = -0.9
SAME_WEATHER = 1.0
TWO_PATTERNS = -1.5
COLOUR_CLASH = -2.0
ECHO = 5.0

# The parts of an echo: what two garments have in common, beyond what is usual for their slots.
ECHOES = {"shades": 0.22, "colours": 0.2, "styles": 0.12, "fabrics": 0.06, "meaning": 0.12, "vector": 0.28}
ECHO_SIZE = 64
SHARPNESS = {"kinds": 100, "patterns": 100, "shades": 60, "fabrics": 60, "styles": 60}  # of CLIP's softmax
WORD_EVIDENCE = 3.0  # in log-odds
DOUBT = 0.02  # the least chance that a photo leaves for a title to build on
FEW_ITEMS = 30  # with only this many, what is usual is unsure, and an echo counts for half
USUAL_ITEMS = 3  # a slot's mean leans on the catalogue's as on this many items

_RANGES = len(cues.RANGES)
TRAITS = 2 * _RANGES + 2 + palette.HUES + ECHO_SIZE


class Stylist(nn.Module):
    """Without CLIP's features it goes by titles, colours and the other encoder alone."""

    evidence: Tensor  # (words, 2 · ranges + 1): for each formality, each weather, and a pattern
    ranges: Tensor  # (kinds, 2 · ranges)
    kinds_of: Tensor  # (slots, kinds)
    loudness: Tensor
    table: Tensor  # (traits, traits)
    usual: Tensor  # (slots, echo parts + 1): each slot's mean of those and of its weather
    axes: Tensor

    def __init__(self, words: int, sizes: Mapping[str, int]) -> None:
        super().__init__()
        counts = {name: len(texts) for name, texts in cues.prompts().items()} if "meaning" in sizes else {}
        self.anchors = nn.ParameterDict(
            {
                name: nn.Parameter(torch.zeros(count, sizes["meaning"]), False)
                for name, count in counts.items()
            }
        )
        self._echoes = {name: size for name, size in {**counts, **sizes}.items() if name in ECHOES}
        echo = sum(self._echoes.values())
        for name, shape in {
            "evidence": (words, 2 * _RANGES + 1),
            "ranges": (len(cues.KINDS), 2 * _RANGES),
            "kinds_of": (len(SLOTS), len(cues.KINDS)),
            "loudness": (sizes["colours"], palette.HUES),
            "table": (TRAITS, TRAITS),
            "usual": (len(SLOTS), echo + 1),
            "axes": (echo, ECHO_SIZE),
        }.items():
            self.register_buffer(name, torch.zeros(shape))

    def adapt(self, items: Features, vocabulary: Sequence[str], anchors: Mapping[str, Tensor]) -> None:
        """Writes the rules into the weights, and notes what is usual in this catalogue."""
        for name, weights in self.anchors.items():
            weights.copy_(anchors[name])
        kinds = cues.KINDS.values()
        self.ranges.copy_(one_hot(torch.tensor([kind[1:3] for kind in kinds]), _RANGES).flatten(1))
        self.kinds_of.copy_(torch.tensor([[kind.slot == slot for kind in kinds] for slot in SLOTS]))
        self.loudness.copy_(palette.loudness())
        self.table.copy_(_table(ECHO * len(items) / (len(items) + FEW_ITEMS)))
        self.evidence.copy_(_evidence(vocabulary, self.ranges))

        parts, slots = self._read(items)[1], one_hot(items["slot"], len(SLOTS)).float()
        whole = torch.cat(parts, dim=1)
        self.usual.copy_(
            (slots.T @ whole + USUAL_ITEMS * whole.mean(0)) / (slots.sum(0)[:, None] + USUAL_ITEMS)
        )
        *unusual, _ = self._unusual(items, parts)
        echoes = torch.cat(list(map(torch.mul, unusual, self._scales(unusual))), dim=1)
        self.axes.copy_(principal_axes(echoes, ECHO_SIZE)[0])

    def traits(self, items: Features) -> Tensor:
        plain, parts = self._read(items)
        *unusual, weather = self._unusual(items, parts)
        loudness = items["colours"].float().square() @ self.loudness
        echoes = zip(
            unusual, self._scales(unusual), self.axes.split(list(self._echoes.values())), strict=True
        )
        echo = torch.stack([part @ axes * scale for part, scale, axes in echoes]).sum(dim=0)
        return torch.cat((plain, weather, loudness, echo), dim=1)

    def _read(self, items: Features) -> tuple[Tensor, list[Tensor]]:
        """The chances of each formality, weather and a pattern; and the parts that are compared by slot."""
        seen = {name: items[name].float() for name in self._echoes if name not in self.anchors}
        allowed = self.kinds_of[items["slot"]]
        kinds, pattern = normalize(allowed, p=1), allowed.new_full((len(items), 1), 0.15)
        if self.anchors:
            seen["meaning"] = normalize(seen["meaning"])
            logits = {name: SHARPNESS[name] * seen["meaning"] @ axes.T for name, axes in self.anchors.items()}
            kinds = (logits["kinds"] + allowed.log()).softmax(dim=1)
            pattern = logits["patterns"].softmax(dim=1)[:, len(cues.PLAIN) :].sum(dim=1, keepdim=True)
            seen |= {name: logits[name].softmax(dim=1).sqrt() for name in self._echoes if name in logits}
        said = embedding_bag(items["words"], self.evidence, mode="sum")
        chances = (
            ((kinds @ self.ranges + DOUBT).log() + said[:, :-1]).unflatten(1, (2, _RANGES)).softmax(dim=2)
        )
        pattern = (pattern.logit(DOUBT) + said[:, -1:]).sigmoid()
        weather = chances[:, 1] @ chances.new_tensor(cues.RANGES).mean(dim=1, keepdim=True)
        return torch.cat((chances.flatten(1), pattern), dim=1), [
            *(seen[name] for name in self._echoes),
            weather,
        ]

    def _unusual(self, items: Features, parts: list[Tensor]) -> list[Tensor]:
        usual = self.usual.split([part.shape[1] for part in parts], dim=1)
        return [part - means.index_select(0, items["slot"]) for part, means in zip(parts, usual, strict=True)]

    def _scales(self, unusual: list[Tensor]) -> list[Tensor]:
        """They give each part its share of a unit vector."""
        total = sum(ECHOES[name] for name in self._echoes)
        return [
            (ECHOES[name] / total) ** 0.5 / part.norm(dim=1, keepdim=True).clamp(min=1e-3)
            for name, part in zip(self._echoes, unusual, strict=True)
        ]


def _table(echo: float) -> Tensor:
    low, high = torch.tensor(cues.RANGES).T
    gaps = torch.maximum(low[:, None] - high, low - high[:, None]).clamp(min=0).float()
    table: Tensor = torch.block_diag(
        FORMALITY_GAP * gaps,
        WEATHER_GAP * gaps,
        torch.tensor(TWO_PATTERNS),
        torch.tensor(SAME_WEATHER),
        COLOUR_CLASH * palette.clashes(),
        echo * torch.eye(ECHO_SIZE),
    )
    return table


def _evidence(vocabulary: Sequence[str], ranges: Tensor) -> Tensor:
    none = torch.zeros(2 * _RANGES + 1)
    pattern = one_hot(torch.tensor(2 * _RANGES)).float()
    said = dict.fromkeys(cues.PATTERN_WORDS, pattern) | dict.fromkeys(cues.PLAIN_WORDS, -pattern)
    for kind, own in zip(cues.KINDS.values(), ranges, strict=True):
        said |= dict.fromkeys(kind.words, torch.cat((own, none[:1])))
    spelt = {spelling: row for word, row in said.items() for spelling in cues.spellings(word)}
    return WORD_EVIDENCE * torch.stack([spelt.get(word, none) for word in vocabulary])
