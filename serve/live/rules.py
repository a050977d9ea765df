"""Merchandising rules, stored by name, and their dates."""

from boxrec.serve.request import RequestError
from boxrec.serve.shelf.rules import Rule, Selection
from boxrec.shared.events.database import Database
from boxrec.shared.events.schema import moment

MOST_RULES = 1000


def stored_rules(database: Database) -> dict[str, Rule]:
    """Oldest first. A deleted rule is stored as null, so that an older copy cannot bring it back."""
    query = "select json_array(key, json(value)) from changes where kind = 'rule' order by at, key"
    named = database.values(query, kind=tuple[str, Rule | None])
    return {name: rule for name, rule in named if rule is not None}


def store_rule(database: Database, name: str, rule: Rule) -> None:
    if rule.start and rule.end and rule.end <= rule.start:
        raise RequestError("invalid_field", "a rule must end after it starts", "end")
    if isinstance(rule, Selection) and not (rule.items or rule.brands or rule.tags or rule.categories):
        raise RequestError("missing_field", "give items, brands, tags or categories", "items")
    others = "select count(*) from changes where kind = 'rule' and value != 'null' and key != ?"
    with database.writing():
        if database.value(others, name) >= MOST_RULES:
            raise RequestError("too_many_rules", f"there are {MOST_RULES:,} rules already; delete some")
        database.change("rule", [(name, rule)])


def delete_rule(database: Database, name: str) -> bool:
    """Says whether there was one. It is recorded either way, since another machine's may be on its way."""
    existed = name in stored_rules(database)
    database.change("rule", [(name, None)])
    return existed


def dates(rule: Rule) -> list[int]:
    return [moment(date) for date in (rule.start, rule.end) if date]


def in_force(rule: Rule, at: int) -> bool:
    return (not rule.start or moment(rule.start) <= at) and (not rule.end or at < moment(rule.end))
