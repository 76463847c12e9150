"""A batch's index."""

import pytest
from playwright.sync_api import expect

from aval_continuity.cli.main import main
from aval_continuity.report.index_page import Entry, render_index
from aval_continuity.results import Summary
from aval_continuity.results.work import Work
from tests.pages.support import HOSTILE, PHONE, overflow
from tests.support import document, orbit, ring_document, save

LONG = "long" * 50
RANKED = ["typo", "blank", f"cast/{HOSTILE} #1", "ring", LONG]


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    studio = tmp_path_factory.mktemp("studio")
    blank = orbit(20)
    blank[10] = blank[10] * 0
    save(studio / "blank", document(["a"], 20), blank)
    save(studio / RANKED[2], document(["a", "b"], 9), [*orbit(), orbit()[0]] * 2)
    save(studio / "ring", ring_document(["a", "b", "c"]), orbit() * 3)
    save(studio / LONG, document(["a"]), orbit())
    save(studio / "typo", {"projectVersion": "1.0"})
    assert main(["batch", str(studio), "--out", str(studio / ".out"), "--no-cache", "-j1"]) == 2
    return studio / ".out" / "index.html"


def listed(page):
    return [path.removesuffix("/motion.json") for path in page.locator(".path:visible").all_text_contents()]


def test_without_scripts_it_says_what_work_each_project_needs_by_harm(visit, index):
    page = visit(index, java_script_enabled=False)
    assert listed(page) == RANKED
    assert page.locator(".work").all_inner_texts()[1:] == [
        "1 glitch",
        "2 stalls",
        "6 cuts to approve",
        "Nothing to do",
    ]
    assert page.locator("img").evaluate_all("all => all.map(image => image.naturalWidth > 8)") == [True] * 4
    page.click("#key summary")
    assert page.locator("#key dd:visible").count() == 5
    for size in ({"width": 1440, "height": 900}, PHONE):
        page.set_viewport_size(size)
        assert overflow(page) == 0


def test_search_filter_and_sort_outlast_a_visit_to_a_project(visit, index):
    page = visit(index, viewport=PHONE)
    assert overflow(page) == 0
    page.set_viewport_size({"width": 1200, "height": 800})
    page.select_option("#sort", "amount")
    assert listed(page)[0] == "ring"
    page.select_option("#sort", "path")
    assert listed(page) == sorted(RANKED)
    page.select_option("#kind", "cut")
    assert listed(page) == ["ring"]
    page.select_option("#kind", "")
    page.get_by_role("button", name="review 2").click()
    assert listed(page) == RANKED[1:3]
    page.fill("#search", "STALL")
    page.click(".path a:visible")
    expect(page.locator("#seam-title")).to_have_text("a.body:loop")
    page.go_back()
    assert (listed(page), page.inner_text("#shown")) == ([RANKED[2]], "1 of 5 projects")
    page.click(".path a:visible")
    page.get_by_role("link", name="All projects").click()
    expect(page.locator("#shown")).to_have_text("1 of 5 projects")
    assert (page.input_value("#search"), page.input_value("#sort")) == ("STALL", "path")


def test_search_knows_the_pages_words_and_a_link_keeps_a_filter_that_finds_nothing(visit, index):
    page = visit(index)
    for words, found in ("glitches", ["blank"]), ("stalls", [RANKED[2]]), ("cut to approve", ["ring"]):
        page.fill("#search", words)
        assert listed(page) == found
    for choice in "work=offset", "status=approved":
        page.goto(f"{index.as_uri()}#{choice}")
        expect(page.locator("#finder")).to_contain_text(choice.partition("=")[2])
        assert (listed(page), page.inner_text("#shown")) == ([], "No project matches.")


def test_what_a_baseline_had_is_folded_until_it_is_searched_for(visit, tmp_path):
    def entry(number):
        changes = {"new": "1 new problem"} if number == 999 else {}
        return Entry(
            f"p{number}", Summary(0, 1, 0, 0), None, "x", None, [Work("stall", 1, 3)], changes, not changes
        )

    (path := tmp_path / "index.html").write_text(
        render_index("A batch", [], [entry(n) for n in range(1000)]), "utf-8"
    )
    page = visit(path)
    assert (listed(page), page.inner_text("#unchanged summary")) == (
        ["p999"],
        "999 projects with nothing new",
    )
    page.fill("#search", "p512")
    assert listed(page) == ["p512"]
