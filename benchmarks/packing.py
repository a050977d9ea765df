"""`boxrec.pack` against OR-Tools CP-SAT on the cells' retrieved items: python -m benchmarks.packing STORE"""

import time

import click
import numpy as np
from ortools.sat.python import cp_model

import boxrec
from benchmarks.cells import cell_requests
from benchmarks.timing import seconds
from boxrec.serve.choosing.assembly import assemble
from boxrec.serve.choosing.wishes import by_slot
from boxrec.serve.shelf import Shelf
from boxrec.shared.slots import OUTFIT


def instance(shelf: Shelf, pool: list[str]) -> tuple[dict[int, int], list[tuple[int, ...]]]:
    rows = [shelf.row_of[id] for id in pool]
    outfits = assemble(shelf, [OUTFIT], by_slot(shelf, rows)).items.tolist()
    return dict(zip(rows, shelf.prices[rows].tolist(), strict=True)), list(map(tuple, outfits))


def cp_sat(
    prices: dict[int, int], outfits: list[tuple[int, ...]], budget: int, limit: float
) -> tuple[int, bool, float]:
    """The outfits found, whether that is proven, and the seconds that solving took."""
    model = cp_model.CpModel()
    bought = {item: model.new_bool_var("") for item in prices}
    made = [model.new_bool_var("") for _ in outfits]
    for outfit, is_made in zip(outfits, made, strict=True):
        model.add_bool_and([bought[item] for item in outfit]).only_enforce_if(is_made)
    model.add(sum(price * bought[item] for item, price in prices.items()) <= budget)
    model.maximize(sum(made))
    solver = cp_model.CpSolver()
    solver.parameters.max_time_in_seconds = limit
    start = time.perf_counter()
    status = solver.solve(model)
    return round(solver.objective_value), status == cp_model.OPTIMAL, time.perf_counter() - start


@click.command()
@click.argument("store")
@click.option("--limit", default=2.0, help="Seconds that CP-SAT gets for an instance.")
def main(store: str, limit: float) -> None:
    recommender = boxrec.Recommender(store)
    boxrec.pack({"a": 1}, [("a",)], 1)
    for method, size in (("best", 50), ("paper", 40)):  # the whole pool, and the first two rounds
        results = []
        for (request,) in cell_requests(recommender.shelf, 1, 0, variety=False, explain=True, method=method):
            case = (
                *instance(recommender.shelf, recommender.box(**request).pool[:size]),
                100 * request["budget"],
            )
            found, proven, theirs = cp_sat(*case, limit)
            most = len(boxrec.pack(*case).outfits)
            assert found == most if proven else found <= most
            results.append((len(case[1]), seconds(lambda case=case: boxrec.pack(*case)), theirs, proven))
        outfits, ours, theirs, proven = np.array(results).T
        print(
            f"pools of {method} (median {np.median(outfits):.0f} outfits): median "
            f"{1000 * np.median(ours):.2f} ms against "
            f"{1000 * np.median(theirs):.0f} ms; {theirs.sum() / ours.sum():.0f}x in all, "
            f"{(theirs / ours).min():.0f}x at least; "
            f"CP-SAT proved {proven.sum():.0f} of {len(proven)}"
        )


if __name__ == "__main__":
    main()
