"""A shop's own product page, on another origin, with a cart and with styles that fight the widget."""

import html
import json

from starlette.applications import Starlette
from starlette.responses import HTMLResponse, Response
from starlette.routing import Route

SECRET = "shared with the shop's backend"
TITLES = {"top": "<img src=x onerror=alert(1)> ", "bottom": "=1+1 {count} "}
URLS = {
    "top": "javascript:alert(1)",
    "bottom": " JaVaScRiPt://https://%0aalert(1)",
    "shoes": "https://shop.example/1",
}
HOSTILE = """
html { font-size: 40px; }
aside, aside * {
    color: lime !important; font: italic 33px/3 monospace !important; letter-spacing: 9px !important;
    text-transform: uppercase !important; text-align: right !important; --ink: lime !important;
}
aside * { float: left !important; padding: 60px !important; }
aside :not(:defined), aside :is(img, button, select, h2, .photo) { display: none !important; }
aside *::before { content: "SALE" !important; }
"""
_PAGE = """<!doctype html>
<html lang="en">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>A product</title>
<link rel="icon" href="data:,">
<style>{styles}</style>
<main><h1>A product</h1></main>
<aside><script async src="{widget}" {attributes}></script></aside>
<script>
document.addEventListener("boxrec:cart", ({{detail}}) => detail.waitFor(
    fetch("/cart", {{method: "POST", body: JSON.stringify(detail.items)}}).then(answer => {{
        if (!answer.ok) throw new Error("refused");
    }})
));
</script>
"""


class MockShop(Starlette):
    """`/?item=ID` gives the widget `data-item="ID"`, and so on."""

    def __init__(self):
        super().__init__(routes=[Route("/", self._product), Route("/cart", self._add, methods=["POST"])])
        self.cart, self.is_open = [], True

    async def _product(self, request):
        data = dict(request.query_params)
        widget, styles = data.pop("widget"), data.pop("styles", "")
        attributes = " ".join(f'data-{name}="{html.escape(value)}"' for name, value in data.items())
        return HTMLResponse(_PAGE.format(widget=widget, styles=styles, attributes=attributes))

    async def _add(self, request):
        self.cart += json.loads(await request.body()) if self.is_open else []
        return Response(status_code=200 if self.is_open else 409)
