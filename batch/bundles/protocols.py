"""The two ways in which papers measure a bundle ranker. In both, a tie counts against the true bundle."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from boxrec.batch.bundles.choices import counts, ones, row

Scorer = Callable[[np.ndarray], np.ndarray]  # from users' numbers to float32 (users, bundles)

NEGATIVES = 99
SAMPLED_TOP, FULL_TOP = 5, 20
_BLOCK = 1 << 20  # scores at a time


@dataclass(frozen=True)
class Questions:
    """Leave one out: each held-out pair, with bundles drawn from those that its user never chose."""

    users: np.ndarray
    bundles: np.ndarray  # (pairs, 1 + NEGATIVES). The true one is first, and fills in where too few are left

    @classmethod
    def draw(cls, chosen: csr_array, held_out: csr_array, seed: int) -> "Questions":
        random, users = np.random.default_rng(seed), held_out.nonzero()[0]
        bundles, taken = np.repeat(held_out.indices[:, None], 1 + NEGATIVES, axis=1), chosen + held_out
        for user, drawn in zip(users, bundles, strict=True):
            others = np.delete(np.arange(chosen.shape[1]), row(taken, user))
            drawn[1 : 1 + len(others)] = random.choice(others, min(NEGATIVES, len(others)), replace=False)
        return cls(users, bundles)

    def figures(self, scores: np.ndarray) -> tuple[float, float]:
        """Recall and MAP, from a score for each of `bundles`."""
        ranks = 1 + (~(scores < scores[:, :1]) & (self.bundles != self.bundles[:, :1])).sum(1)
        found = ranks <= SAMPLED_TOP
        return float(found.mean()), float((found / ranks).mean())


@dataclass(frozen=True)
class Figures:
    pairs: int
    users: int
    recall_at_5: float  # leave one out
    map_at_5: float
    recall_at_20: float  # full ranking
    ndcg_at_20: float


def measure(score: Scorer, chosen: csr_array, held_out: csr_array, seed: int) -> Figures:
    questions = Questions.draw(chosen, held_out, seed)
    sampled, full = [], []
    for users in blocks(np.flatnonzero(counts(held_out)), chosen.shape[1]):
        for user, scores in zip(users, score(users), strict=True):
            sampled.append(scores[questions.bundles[held_out.indptr[user] : held_out.indptr[user + 1]]])
            full.append(_fully_ranked(scores, row(chosen, user), row(held_out, user)))
    return Figures(
        held_out.nnz, len(full), *questions.figures(np.vstack(sampled)), *np.mean(full, 0).tolist()
    )


def one_each(chosen: csr_array, seed: int) -> csr_array:
    """A pair to hold out for each user who has more than one."""
    users = np.flatnonzero(counts(chosen) > 1)
    places = np.random.default_rng(seed).integers(chosen.indptr[users], chosen.indptr[users + 1])
    return ones(users, chosen.indices[places], chosen.shape)


def blocks(users: np.ndarray, scores_each: int) -> Iterator[np.ndarray]:
    size = max(_BLOCK // scores_each, 1)
    return (users[start : start + size] for start in range(0, len(users), size))


def _fully_ranked(scores: np.ndarray, chosen: np.ndarray, true: np.ndarray) -> tuple[float, float]:
    """One user's recall and NDCG."""
    others, best = np.delete(scores, np.concatenate((chosen, true))), -np.sort(-scores[true])[:FULL_TOP]
    ideal = np.arange(1, len(best) + 1)
    ranks = ideal + (~(others < best[:, None])).sum(1)
    found = ranks[ranks <= FULL_TOP]
    return len(found) / len(true), (1 / np.log2(found + 1)).sum() / (1 / np.log2(ideal + 1)).sum()
