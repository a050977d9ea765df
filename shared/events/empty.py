"""The boxes and looks that had no outfit, by cause."""

from msgspec import Struct

from boxrec.shared.events.database import Database


class Cause(Struct, frozen=True):
    cause: str  # the code of the answer's note
    count: int


class Answers(Struct, frozen=True):
    asked: int
    empty: int
    causes: list[Cause]  # the commonest first


class EmptyAnswers(Struct, frozen=True):
    boxes: Answers  # swaps too
    looks: Answers


def empty_answers(database: Database, since: int) -> EmptyAnswers:
    return EmptyAnswers(_answers(database, since, "'box', 'swap'"), _answers(database, since, "'look'"))


def _answers(database: Database, since: int, operations: str) -> Answers:
    shown = f"from shown where at >= ? and operation in ({operations})"
    query = f"""select json_object('cause', cause, 'count', count(*)) {shown} and cause is not null
        group by cause order by count(*) desc, cause"""
    causes = database.values(query, since, kind=Cause)
    asked = database.value(f"select count(*) {shown}", since)
    return Answers(asked, sum(one.count for one in causes), causes)
