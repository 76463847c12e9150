"""The review page's problems, links, search and layout."""

from playwright.sync_api import expect

from tests.pages.support import PHONE, STILL, make_page, overflow, press
from tests.support import FIXTURE, document, orbit, ring_document, save

FIRST = "facing.walk: nw->n"


def test_it_opens_on_each_problem_with_its_fix_and_its_seams(visit, fixture_page):
    page = visit(fixture_page)
    expect(page.locator("h1")).to_have_text("1 problem to fix; 13 cuts to look at")
    expect(page.locator("#work a")).to_have_text(["1 wrong portal", "13 cuts to approve"])
    problem, cuts, sound = page.locator("#seams > details").all()
    expect(problem.locator("summary")).to_contain_text("at 2 seams, with one fix")
    assert problem.inner_text().count("Move this portal to frame 11") == 1
    assert [group.locator("li:visible").count() for group in (problem, cuts, sound)] == [2, 13, 0]
    expect(page.locator("#seam-title")).to_have_text(FIRST)
    expect(page.locator("#plot")).to_contain_text("AVAL's limit")
    page.click("#work a >> nth=1")
    expect(page.locator("#seam-title")).to_have_text("facing.walk: n->ne")
    press(page, "j" * 14)
    assert sound.locator("li:visible").count() == 0


def test_a_filter_shows_only_its_status_and_search_sees_everything(visit, fixture_page):
    page = visit(fixture_page)
    rows, review = page.locator("#seams li:visible"), page.get_by_role("button", name="review 2")
    review.click()
    expect(rows).to_have_count(2)
    review.click()
    expect(rows).to_have_count(15)
    page.get_by_role("button", name="pass 10").click()
    expect(rows).to_have_count(10)
    for words, found in (("PHASE", 2), ("portal", 2), ("cut", 15), ("walk_e loop", 1), ("no-such", 0)):
        page.fill("#search", words)
        assert rows.count() == found, words
    expect(page.locator("#no-seams")).to_be_visible()
    press(page, ["Escape"])
    assert (page.input_value("#search"), rows.count()) == ("", 15)
    press(page, ["/", *"walk_e.body:loop", "Enter"])
    expect(page.locator("#seam-title")).to_have_text("walk_e.body:loop")


def test_a_lapsed_approval_is_counted_and_found(visit, cli, tmp_path):
    path = save(tmp_path, ring_document(["a", "b"], cyclic=False), orbit() * 2)
    cli("approve", path, "facing.walk.a.b")
    save(tmp_path, ring_document(["a", "b"], cyclic=False), orbit(colour=(9, 99, 200)) * 2)
    page = visit(make_page(path, tmp_path))
    expect(page.locator("#work")).to_contain_text("1 approval lapsed")
    page.fill("#search", "lapsed")
    expect(page.locator("#seams li:visible")).to_have_count(1)


def test_back_and_links(visit, fixture_page):
    page = visit(fixture_page)
    title = page.locator("#seam-title")
    page.click("#seams a >> nth=3")
    expect(title).not_to_have_text(FIRST)
    page.go_back()
    expect(title).to_have_text(FIRST)
    for ends, spelling in (
        ("e.se", ":departure%40"),
        ("s.se", "%3adeparture@"),
        ("w.sw", "%253Adeparture%2540"),
    ):
        page.goto(f"{fixture_page.as_uri()}#facing.walk.{ends}{spelling}11")
        expect(title).to_contain_text(f"facing.walk: {ends.replace('.', '->')}")


def test_a_link_to_a_seam_that_has_gone_says_so(visit, fixture_page):
    page = visit(fixture_page, "#facing.walk.e.se:departure@5")
    expect(page.locator("#gone")).to_contain_text("no seam facing.walk.e.se:departure@5")
    press(page, "xa")
    expect(page.locator("#seam")).to_be_hidden()
    expect(page.locator("#approval")).to_be_hidden()
    page.click("#gone a")
    expect(page.locator("#seam-title")).to_contain_text("facing.walk: e->se")
    page.goto(fixture_page.as_uri() + "#%3Cb%3E%E0%")
    expect(page.locator("#gone code")).to_have_text("<b>%E0%")


def test_a_link_or_an_arrow_uncovers_its_row_every_time(visit, fixture_page):
    page = visit(fixture_page, "#walk_e.body:loop", viewport={"width": 1000, "height": 600}, **STILL)
    current, arrow = (
        page.locator("#seams [aria-current]"),
        page.locator('.step[data-edge="facing.walk.w.sw"] .halo'),
    )
    expect(current).to_be_visible()
    page.get_by_role("button", name="review 2").click()
    for link in (arrow, arrow, current):
        page.evaluate("scrollTo(0, 9999); seams.scrollTop = 0")
        expect(page.locator("#seam-title")).not_to_be_in_viewport()
        link.dispatch_event("click")
        expect(page.locator("#seam-title")).to_be_in_viewport()
        expect(current).to_be_in_viewport()
        expect(current).to_contain_text("w->sw")


def test_a_phone_has_the_cause_and_frame_buttons_in_sight(visit, fixture_page):
    page = visit(fixture_page, viewport=PHONE, **STILL)
    expect(page.locator(".finding").first).to_be_in_viewport(ratio=1)
    page.get_by_role("button", name="One frame forward").click()
    expect(page.locator("#caption")).to_have_text("After: walk_n.body, frame 0")
    page.get_by_role("button", name="Next seam").click()
    expect(page.locator("#seam-title")).to_have_text("facing.walk: nw->w")
    press(page, "x")
    assert overflow(page) == 0


def test_the_theme_is_remembered(visit, fixture_page):
    page = visit(fixture_page, color_scheme="dark")
    dark = page.evaluate("getComputedStyle(document.body).backgroundColor")
    page.click("#theme")
    expect(page.locator("body")).not_to_have_css("background-color", dark)
    page.reload()
    expect(page.locator("body")).not_to_have_css("background-color", dark)
    page.click("#theme")
    expect(page.locator("body")).to_have_css("background-color", dark)


def test_without_scripts_it_lists_problems_and_then_seams(visit, fixture_page):
    page = visit(fixture_page, java_script_enabled=False, viewport=PHONE)
    assert "Move this portal" in page.locator("#plain details").inner_text()
    assert page.locator("tbody tr:visible").count() == 25
    assert "The stride jumps" in page.locator("tbody tr").first.inner_text()
    assert (page.locator("button:visible").count(), overflow(page)) == (0, 0)


def test_long_names_overflow_nothing(visit, tmp_path):
    name = "a" * 55
    path = make_page(save(tmp_path / ("long" * 50), document([name], 9), [*orbit(), orbit()[0]]), tmp_path)
    for scripts in (False, True):
        page = visit(path, java_script_enabled=scripts)
        for width in (1440, 390):
            page.set_viewport_size({"width": width, "height": 800})
            assert overflow(page) == 0, (scripts, width)
    press(page, "3")
    caption = page.locator("#caption")
    assert caption.inner_text() == f"Before: {name}.body, frame 8\nAfter: {name}.body, frame 0"
    assert caption.evaluate(
        "node => [node.scrollWidth - node.clientWidth, node.scrollHeight - node.clientHeight]"
    ) == [0, 0]


def test_open_shows_the_page(cli, tmp_path, monkeypatch):
    opened = []
    monkeypatch.setattr("webbrowser.open", lambda url: not opened.append(url))
    assert cli("check", FIXTURE, "--open", "-o", tmp_path / "a.html").code == 0
    assert opened == [(tmp_path / "a.html").as_uri()]


def test_the_bar_covers_no_row_on_show_and_the_dial_has_a_link(visit, fixture_page):
    page = visit(fixture_page, viewport={"width": 1200, "height": 600}, **STILL)
    press(page, "j" * 14 + "x")
    is_clear = """() => document.querySelector("#seams [aria-current]").getBoundingClientRect().bottom
        <= approval.getBoundingClientRect().top"""
    for size in None, {"width": 844, "height": 390}:
        page.set_viewport_size(size or page.viewport_size)
        expect(page.locator("#seams [aria-current]")).to_be_in_viewport(ratio=1)
        press(page, "kj")
        assert (page.evaluate(is_clear), page.locator("#seams").bounding_box()["height"] > 200) == (
            True,
            True,
        )
    page.set_viewport_size(PHONE)
    page.get_by_role("button", name="Dial", exact=True).click()
    expect(page.locator(".dial")).to_be_in_viewport(ratio=1)
