"""Signs that a user will like a bundle. Each comes from sparse or thin matrices."""

from collections.abc import Iterator

import numpy as np
from scipy.sparse import csr_array, hstack, vstack

from boxrec.batch.bundles.choices import Choices, counts, row
from boxrec.batch.bundles.graph import damped, leading, means, unit, unit_rows
from boxrec.batch.bundles.protocols import blocks
from boxrec.batch.bundles.rankers import Weights
from boxrec.batch.bundles.related import related_items
from boxrec.shared.ranking import Related, bundle_scores, item_scores

RANK, COARSE_RANK = 64, 16
LIKE_WEIGHT = 0.6  # of an item, against a bundle
MOST_PEERS = 5000  # so that time grows with the users, and not with their square
SIGNALS, BUNDLE_TRAITS, USER_TRAITS = 11, 5, 5
INPUTS = SIGNALS + BUNDLE_TRAITS + USER_TRAITS


def from_items(choices: Choices, seed: int) -> Weights:
    """Fits what no choice of a bundle bears on."""
    topics, _ = leading(damped(vstack((choices.liked, choices.contents)), 0.5, 0.4), RANK, seed)
    liked, contents = _tf_idf(choices)
    return {
        "liked_topics": unit(liked @ topics),
        "bundle_topics": unit(contents @ topics),
        **_named("related", related_items(choices.liked)),
        **_named("overlapping", related_items(contents.T.tocsr())),
    }


def from_bundles(choices: Choices, seed: int) -> Weights:
    """Fits the rest."""
    return {
        **_graph_filter("joint", _histories(choices), len(choices.bundles), RANK, seed),
        **_graph_filter("chosen", choices.chosen, len(choices.bundles), COARSE_RANK, seed),
        **_named("alongside", related_items(choices.chosen)),
    }


class Signals:
    def __init__(self, choices: Choices, fitted: Weights) -> None:
        self.choices = choices
        self._fitted = fitted
        self._bundle_traits = _bundle_traits(choices)
        self._user_traits = _user_traits(choices, self._bundle_traits)
        self._liked, contents = _tf_idf(choices)
        self._holders = contents.T.tocsr()
        self._overlapping = self._between_bundles("overlapping") ** 3
        self._alongside = self._between_bundles("alongside")
        histories = _histories(choices)
        self._histories = unit_rows(histories, (histories.sum(0) + 1) ** -0.25)
        activity = counts(choices.chosen)
        self._peers = np.argsort(-activity, kind="stable")[: min(np.count_nonzero(activity), MOST_PEERS)]
        self._peer_histories = self._histories[self._peers].T.tocsr()

    def evidence(self, users: np.ndarray) -> Iterator[np.ndarray]:
        """For each user, (bundles, signals and then traits). One array is filled anew each time."""
        rows = np.empty((INPUTS, len(self.choices.bundles)), np.float32)
        rows[SIGNALS:-USER_TRAITS] = self._bundle_traits.T
        for block in blocks(users, max(len(self.choices.bundles), len(self._peers))):
            for user, *signals in zip(block, *self._by_taste(block), *self._by_content(block), strict=True):
                np.stack(signals, out=rows[:SIGNALS])
                rows[-USER_TRAITS:] = self._user_traits[user, :, None]
                yield rows.T

    def _by_taste(self, users: np.ndarray) -> Iterator[np.ndarray]:
        """From what like-minded users chose."""
        tastes, appeals = self._fitted["joint.users"][users], self._fitted["joint.bundles"]
        yield unit(tastes) @ appeals.T
        yield unit(tastes) @ unit(appeals).T
        yield unit(tastes[:, :COARSE_RANK]) @ appeals[:, :COARSE_RANK].T
        yield unit(self._fitted["chosen.users"][users]) @ self._fitted["chosen.bundles"].T
        yield np.sqrt((damped(self.choices.chosen[users], 1, 0) @ self._alongside).toarray())
        likeness = (self._histories[users] @ self._peer_histories).toarray() ** 2
        likeness[users[:, None] == self._peers] = 0
        likeness /= likeness.sum(1, keepdims=True).clip(1e-9)
        yield np.log(0.002 + likeness @ self.choices.chosen[self._peers])

    def _by_content(self, users: np.ndarray) -> Iterator[np.ndarray]:
        """From a bundle's items, so these speak for one that no one has chosen too."""
        chosen, topics = self.choices.chosen[users], self._fitted["bundle_topics"]
        yield self._fitted["liked_topics"][users] @ topics.T
        yield unit(chosen @ topics) @ topics.T
        yield np.sqrt((self._liked[users] @ self._holders).toarray())
        yield (chosen @ self._overlapping).power(1 / 3).toarray()
        yield np.sqrt([self._by_related_items(user) for user in users])

    def _by_related_items(self, user: int) -> np.ndarray:
        history, contents = row(self.choices.liked, user), self.choices.contents
        weights = np.ones(len(history)) / np.sqrt(max(len(history), 1))
        scores = item_scores(self._related("related"), history, weights)
        return bundle_scores(scores, contents.indptr, contents.indices)

    def _related(self, name: str) -> Related:
        return Related(*(self._fitted[f"{name}.{part}"] for part in Related._fields))

    def _between_bundles(self, name: str) -> csr_array:
        starts, bundles, weights = self._related(name)
        return csr_array((weights, bundles, starts), (len(starts) - 1, len(starts) - 1))


def _graph_filter(name: str, histories: csr_array, bundles: int, rank: int, seed: int) -> Weights:
    """Keeps the smooth part of the graph of users and what they chose. Bundles are the first columns."""
    graph = damped(histories, 0.35, 0.25)
    directions, strengths = leading(graph, rank, seed)
    undamping = (histories.sum(0)[:bundles, None] + 1) ** 0.25
    return {
        f"{name}.users": graph @ directions,
        f"{name}.bundles": directions[:bundles] * strengths**0.8 * undamping,
    }


def _histories(choices: Choices) -> csr_array:
    return hstack((choices.chosen, LIKE_WEIGHT * choices.liked))


def _tf_idf(choices: Choices) -> tuple[csr_array, csr_array]:
    """Of users' items, and of bundles' items."""
    rarity = np.log((len(choices.bundles) + 2) / (choices.contents.sum(0) + 1))
    return unit_rows(choices.liked, rarity), unit_rows(choices.contents, rarity)


def _bundle_traits(choices: Choices) -> np.ndarray:
    """Its popularity and size, how often its items are liked and bundled, and how busy its users are."""
    chosen, liked, contents = choices.chosen, choices.liked, choices.contents
    of_items, of_users = _logs(liked.sum(0), contents.sum(0)), _logs(counts(chosen))
    return np.hstack(
        (_logs(chosen.sum(0), counts(contents)), means(contents, of_items), means(chosen.T.tocsr(), of_users))
    )


def _user_traits(choices: Choices, bundle_traits: np.ndarray) -> np.ndarray:
    """How busy they are, the popularity and size of their bundles, and the popularity of their items."""
    chosen, liked = choices.chosen, choices.liked
    return np.hstack(
        (
            _logs(counts(chosen), counts(liked)),
            means(chosen, bundle_traits[:, :2]),
            means(liked, _logs(liked.sum(0))),
        )
    )


def _logs(*tallies: np.ndarray) -> np.ndarray:
    return np.column_stack([np.log1p(tally) for tally in tallies])


def _named(name: str, related: Related) -> Weights:
    return {f"{name}.{part}": array for part, array in related._asdict().items()}
