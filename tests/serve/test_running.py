"""What the people who run a server rely on."""

import json
import re
import subprocess
import urllib.request

import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from prometheus_client.parser import text_string_to_metric_families
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi import checks

from benchmarks.drill import Drill
from boxrec.serve.live.shelf import bring_up_to_date
from boxrec.serve.operations import OPERATIONS
from boxrec.serve.shelf import Shelf
from boxrec.shared.events.database import Database
from boxrec.shared.events.schema import visitor_key
from boxrec.shared.release import roll_back
from boxrec.shared.storage import Folder
from tests.serve.storefront import ADMIN, KEY, Storefront
from tests.shop import BOXREC, ask, free_port, process, until

ID_FIELDS = {"id", "item", "items", "liked", "owned", "include", "swap"}
CHECKS = [
    not_a_server_error,
    checks.status_code_conformance,
    checks.content_type_conformance,
    checks.response_schema_conformance,
]


def with_known_ids(value, ids, field=None):
    """Random ids would never get past `unknown_item`."""
    if isinstance(value, dict):
        return {name: with_known_ids(part, ids, name) for name, part in value.items()}
    if isinstance(value, list):
        return [with_known_ids(part, ids, field) for part in value]
    return ids[len(value) % len(ids)] if field in ID_FIELDS and isinstance(value, str) else value


def test_schemathesis_finds_no_failure_and_no_answer_outside_the_schema(shop):
    site = Storefront(shop.store)
    schema, ids = schemathesis.openapi.from_asgi("/openapi.json", site.app), list(site.offered())
    schema.validate()
    answered = set()
    for operation in (found.ok() for found in schema.get_all_operations()):

        @settings(max_examples=10, phases=[Phase.generate], suppress_health_check=list(HealthCheck))
        @given(operation.as_strategy())
        def call(case):
            case.body = with_known_ids(case.body, ids)
            if case.path.endswith("swap"):
                case.body["items"] = ids
            if case.call_and_validate(headers=ADMIN, checks=CHECKS).status_code == 200:
                answered.add(case.path)

        call()
    assert answered >= {"/v1/stock", "/v1/feedback", *(each.path for each in OPERATIONS)}


def test_only_the_listed_routes_are_open(shop):
    site, keyless = Storefront(shop.store), Storefront(shop.store, key="")
    opened = set()
    for path, methods in site.get("/openapi.json").json()["paths"].items():
        for method, operation in methods.items():
            statuses = [
                server.request(method, path, headers={"Authorization": f"Bearer {key}"}).status_code
                for server, key in ((site, ""), (site, KEY + "x"), (keyless, ""), (keyless, KEY))
            ]
            if operation["security"]:
                assert statuses == [401, 401, 403, 403]
            else:
                opened.add(path)
    assert opened == {"/v1/feedback", "/healthz", "/thumbnails/{photo}", *(each.path for each in OPERATIONS)}


def test_the_docs_page_needs_no_other_host(shop):
    site = Storefront(shop.store)
    page = site.get("/docs").text
    assert "//" not in page
    assert [site.get(f"/{path}").status_code for path in re.findall(r'"(docs/.*?)"', page)] == [200, 200]


def test_only_listed_origins_may_call_from_a_browser(shop):
    site = Storefront(shop.store, origins=("https://shop.example",))
    for origin, allowed in (("https://shop.example", "https://shop.example"), ("https://else.example", None)):
        headers = {"Origin": origin, "Access-Control-Request-Method": "POST"}
        for answer in (site.options("/v1/boxes", headers=headers), site.post("/v1/boxes", headers=headers)):
            assert answer.headers.get("Access-Control-Allow-Origin") == allowed


def test_workers_follow_a_rollback_share_metrics_log_json_and_leave_with_their_parent(shop, monkeypatch):
    monkeypatch.setenv("BOXREC_ADMIN_KEY", KEY)
    first, port = shop.snapshot().release.snapshot, free_port()
    shop.refresh()
    url, options = f"http://127.0.0.1:{port}", ("--port", port, "--workers", 2, "--access-log")
    with process(*BOXREC, "serve", "--store", shop.store, *options, stderr=subprocess.PIPE) as server:
        assert until(lambda: ask(f"{url}/healthz"))["snapshot"] != first
        roll_back(Folder.at(shop.store))
        assert until(lambda: all(ask(f"{url}/healthz")["snapshot"] == first for _ in range(30)))
        for _ in range(20):
            ask(f"{url}/v1/boxes", {"budget": 1, "visitor": "leaving"})
        text = urllib.request.urlopen(urllib.request.Request(f"{url}/metrics", headers=ADMIN)).read().decode()
        server.kill()
        lines = server.communicate(timeout=60)[1].splitlines()  # ends when every worker has
    families = {family.name: family for family in text_string_to_metric_families(text)}
    (empty,) = families["boxrec_empty_answers"].samples
    assert (empty.labels, empty.value) == ({"operation": "box", "cause": "budget"}, 20)
    assert sum(json.loads(line).get("route") == "/v1/boxes" for line in lines) == 20
    recorded = "select count(*) from shown where visitor = ?"
    assert Database.of(Folder.at(shop.store), create=False).value(recorded, visitor_key("leaving")) == 20


def test_four_workers_lose_nothing_through_a_switch_and_sigkills(shop):
    outcome = Drill(str(shop.store), budget=700, most_sold=24).run(shop.refresh, seconds=0.5)
    assert min(outcome.boxes, len(outcome.sold_out), len(outcome.feedback)) > 0
    assert (outcome.offered_when_sold_out, outcome.lost_feedback) == (0, 0)
    shelf = bring_up_to_date(Shelf(shop.snapshot()), Folder.at(shop.store))
    assert not any(shelf.view(shelf.row_of[id]).in_stock for id in outcome.sold_out)
