"""How the pages are served, and the modules that they share."""

import pytest

from tests.pages.browsing import check_page


@pytest.mark.parametrize("path", ["/", "/pages/base.css"])
def test_files_are_compressed_and_checked_again_before_each_use(site, path):
    answer = site.get(path)
    assert answer.headers["Cache-Control"] == "no-cache"
    assert "script-src 'self';" in answer.headers["Content-Security-Policy"]
    assert site.get(path, headers={"If-None-Match": answer.headers["ETag"]}).status_code == 304
    assert site.get("/pages/base.css").headers["Content-Encoding"] == "gzip"
    assert "Content-Encoding" not in site.post("/v1/boxes", json={"budget": 500}).headers
    assert site.post(path).status_code == 405
    assert site.get("/pages/%2e%2e/app.py").status_code == 404


def test_only_the_newest_answer_or_failure_counts(page, site):
    page.goto(site.url)
    script = """async () => {
        const latest = (await import("./pages/api.js")).newest(), seen = [];
        const calls = [0, 1, 2].map(() => Promise.withResolvers());
        calls.forEach(({promise}) => latest(promise).then(one => seen.push(one), one => seen.push(one)));
        calls[2].resolve("newest"), calls[0].resolve("slow"), calls[1].reject("failed");
        await new Promise(done => setTimeout(done));
        return seen;
    }"""
    assert page.evaluate(script) == ["newest"]


def test_the_check_of_a_page_can_fail(page, site):
    page.goto(site.url)
    page.evaluate("document.body.append(document.createElement('button'))")
    with pytest.raises(AssertionError, match="button-name"):
        check_page(page)
