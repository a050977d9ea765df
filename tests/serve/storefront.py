"""A shop's storefront and backend, calling an app in this process."""

import os
import secrets
from unittest.mock import patch

from starlette.testclient import TestClient

from boxrec.serve.app import create_app
from boxrec.serve.settings import Settings
from boxrec.shared.storage import Folder

KEY = "a key"
ADMIN = {"Authorization": f"Bearer {KEY}"}


class Storefront(TestClient):
    """Background work runs only inside `with`."""

    def __init__(self, store, state="", key=KEY, **settings):
        with patch.dict(os.environ, BOXREC_ADMIN_KEY=key, BOXREC_STATE=str(state)):
            super().__init__(create_app(Folder.at(store), Settings(**settings)))

    def admin(self, method, path, body=None, status=200):
        answer = self.request(method, path, json=body, headers=ADMIN)
        assert answer.status_code == status, answer.text
        return answer.json() if "json" in answer.headers.get("content-type", "") else answer.text

    def box(self, **fields):
        answer = self.post("/v1/boxes", json={"budget": 500} | fields)
        assert answer.status_code == 200, answer.text
        return answer.json()

    def offered(self):
        return {item["id"]: item for item in self.box()["items"]}

    def restock(self, *changes, status=200):
        return self.admin("PUT", "/v1/stock", changes, status)

    def react(self, kind, *items, **fields):
        event = {"event_id": secrets.token_hex(), "visitor": "ann", "kind": kind, "items": items} | fields
        return self.post("/v1/feedback", json=[event])

    def sell(self, order, item, amount, kind="purchase", status=200, **fields):
        line = {"event_id": "1", "kind": kind, "order_id": order, "item": item, "amount": amount}
        return self.admin("POST", "/v1/sales", [line | fields], status)


def refusal(answer):
    error = (answer if isinstance(answer, dict) else answer.json())["error"]
    return error["code"], error["field"]
