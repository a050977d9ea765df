"""Completes the look of every item: python -m benchmarks.looks STORE"""

from collections import Counter

import click
import numpy as np

import boxrec


@click.command()
@click.argument("store")
def main(store: str) -> None:
    recommender = boxrec.Recommender(store)
    shelf = recommender.shelf
    answers = [recommender.look(item=id) for id in shelf.ids]
    places = Counter(
        id for answer in answers for look in answer.outfits for id in look.items if id != answer.item.id
    )
    most_shown = sum(count for _, count in places.most_common(len(answers) // 100))

    def tier(item) -> float:
        return (shelf.price_lists[item.slot] < shelf.prices[shelf.row_of[item.id]]).mean()

    gaps = [abs(tier(item) - tier(answer.item)) for answer in answers for item in answer.items]
    scores = [look.score for answer in answers for look in answer.outfits]
    print(f"items with a look        {np.mean([bool(answer.outfits) for answer in answers]):.2%}")
    print(f"looks for an item        {len(scores) / len(answers):.2f}")
    print(f"places of the top 1%     {most_shown / places.total():.1%}")
    print(f"items in another's look  {len(places):,}")
    print(
        f"gap in price percentile  mean {100 * np.mean(gaps):.0f}, 99th {100 * np.percentile(gaps, 99):.0f}"
    )
    print(f"weakest pair's score     mean {np.mean(scores):.3f}")


if __name__ == "__main__":
    main()
