"""The routes of the stylist's desk."""

import numpy as np
from msgspec import Struct
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request

from boxrec.serve.desk.queue import Queue, QueueRequest, next_outfits, recently_shown
from boxrec.serve.live.fields import Id
from boxrec.serve.live.state import State
from boxrec.serve.request import RequestError
from boxrec.serve.shelf import Shelf
from boxrec.serve.web.endpoints import Endpoint
from boxrec.shared.events import judgements
from boxrec.shared.events.agreement import Agreement, agreement
from boxrec.shared.events.judgements import Judgement, annotator_key
from boxrec.shared.slots import OUTFIT


class Opinion(Struct, frozen=True):
    annotator: str
    good: bool


class Recorded(Struct, frozen=True):
    good: bool  # the label that it gives
    others: list[Opinion]  # other stylists' of the same outfit
    unknown: list[str]  # its ids that are not in this snapshot. It is kept all the same


class Desk:
    def __init__(self, state: State) -> None:
        self._state = state
        self._generator = np.random.default_rng()

    def endpoints(self) -> list[Endpoint]:
        return [
            Endpoint.of("POST", "/v1/desk/outfits", self.outfits_to_judge),
            Endpoint.of("PUT", "/v1/judgements/{id}", self.judge, statuses={409: "Another has this id."}),
            Endpoint.of("DELETE", "/v1/judgements/{id}", self.undo),
            Endpoint.of("GET", "/v1/reports/agreement", self.agreement),
        ]

    async def outfits_to_judge(self, request: Request, body: QueueRequest) -> Queue:
        """The outfits that a stylist should judge next."""
        shown = await run_in_threadpool(recently_shown, self._state.lasting)
        return next_outfits(self._state.follower.shelf, body, shown, self._generator)

    async def judge(self, request: Request, id: Id, body: Judgement) -> Recorded:
        """Records a judgement, under a new id that a retry repeats. It is on the disk before the answer."""
        unknown = _unknown_ids(self._state.follower.shelf, body)
        if await run_in_threadpool(judgements.record, self._state.lasting, id, body) != body:
            raise HTTPException(409, "another judgement has this id; give each a new one")
        others = self._state.follower.shelf.judged.tally.standing(body.items)
        others.pop(annotator_key(body.annotator), None)
        opinions = [Opinion(one.annotator, one.is_good) for _, one in others.values()]
        return Recorded(body.is_good, opinions, unknown)

    async def undo(self, request: Request, id: Id) -> None:
        """Takes a judgement back, on every server, even one that has yet to arrive."""
        await run_in_threadpool(judgements.undo, self._state.lasting, id)

    async def agreement(self, request: Request) -> Agreement:
        """How much has been judged, and how often stylists agree."""
        return agreement(self._state.follower.shelf.judged.tally)


def _unknown_ids(shelf: Shelf, judgement: Judgement) -> list[str]:
    """An item may have left the catalogue while the stylist looked at it, and may come back."""
    for slot, id in zip(OUTFIT, judgement.items, strict=True):
        if id in shelf.row_of and (found := shelf.slots[shelf.row_of[id]]) != slot:
            message = f'"{id}" has the slot {found}; give a top, a bottom and shoes, in that order'
            raise RequestError("invalid_field", message, "items")
    return [id for id in judgement.items if id not in shelf.row_of]
