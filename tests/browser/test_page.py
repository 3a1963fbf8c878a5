"""A lesson's page in Chromium, by mouse, finger and keyboard."""

from html import escape

import pytest
from msgspec.structs import replace

import explorer
from explorer.cli import main
from tests.browser.chromium import LAPTOP, PHONE, chromium

sizes = pytest.mark.parametrize("size", [PHONE, LAPTOP], ids=["phone", "laptop"])
SHOWN = "[...document.querySelectorAll('{} img')].filter(image => image.checkVisibility())"


@pytest.fixture(scope="module")
def browser():
    with chromium() as opened:
        yield opened


@pytest.fixture(scope="module")
def lesson(tmp_path_factory):
    path = tmp_path_factory.mktemp("page") / "towers.html"
    assert not main(["lessons", "5", "-o", str(path)])
    return path


@pytest.fixture(scope="module")
def solid(tmp_path_factory):
    """A step that has a 3-D plot, beside a diagram."""
    return explorer.export_figure(explorer.lesson(6), tmp_path_factory.mktemp("page") / "3d.html", step=1)[0]


def pictures(browser, section):
    """Those on show, once the browser has decoded them."""
    decoded = ".map(image => image.decode().then(() => image.src))"
    return browser.value(f"Promise.all({SHOWN.format(section)}{decoded})")


@sizes
def test_a_lesson_is_whole_fits_the_screen_and_asks_for_nothing(browser, lesson, size):
    assert lesson.stat().st_size < 10_000_000
    browser.open(lesson, size)
    steps = explorer.lesson(5).steps
    names = browser.value("[...document.querySelectorAll('h2')].map(heading => heading.innerText)")
    assert names == [step.name for step in steps]
    for number, step in enumerate(steps, 1):
        assert len(pictures(browser, f"#step-{number}")) == len(step.panels)
    assert "{{" not in browser.of("main", "textContent")
    assert browser.of("html", "scrollWidth") <= size[0]
    assert (browser.requests, browser.errors) == ([lesson.as_uri()], [])


@sizes
def test_dragging_a_slider_changes_the_picture_and_the_numbers(browser, lesson, size):
    browser.open(lesson, size)
    before = pictures(browser, "#step-9")
    assert "Done" not in browser.of("#step-9", "innerText")
    assert browser.of("#step-9 input", "offsetWidth") > 300
    browser.drag("#step-9 input", 0.35, 0.99)
    count = int(browser.of("#step-9 .value", "innerText"))
    assert count > 100 and pictures(browser, "#step-9") != before
    assert f"{2 * count} hidden neurons" in browser.of("#step-9 img", "alt")
    scene = explorer.lesson(5).steps[8].scene
    scene = scene.with_recipe(scene.model.recipe.with_value("count", count))
    worst = explorer.max_error(scene.network, scene.target.text, scene.domain)
    assert float(browser.of("#step-9 .readings b", "innerText")) == pytest.approx(worst, rel=0.01)
    assert "Done" in browser.of("#step-9", "innerText")
    assert (browser.requests, browser.errors) == ([lesson.as_uri()], [])


@sizes
def test_a_step_can_be_done_by_keyboard_alone(browser, lesson, size):
    def tab_to(selector):
        for _ in range(20):
            browser.press("Tab")
            if browser.value(f"document.activeElement.matches('{selector}')"):
                return
        pytest.fail(f"Tab does not reach {selector}")

    browser.open(lesson, size)
    tab_to(".term")
    browser.press("Enter")
    assert "sigmoid" in browser.of(":popover-open", "innerText").lower()
    browser.press("Escape")
    tab_to("#step-1 input")
    seen = set()
    for key in "Home", "ArrowRight", "End":
        browser.press(key)
        seen.add((*pictures(browser, "#step-1"), browser.of("#s1", "ariaValueText")))
    assert all(len(set(column)) == 3 for column in zip(*seen, strict=True))
    tab_to("#step-1 summary")
    assert not browser.of("#step-1 details p", "checkVisibility()")
    browser.press("Enter")
    assert browser.of("#step-1 details p", "checkVisibility()")


@sizes
def test_a_3d_plot_turns_by_dragging_and_by_keys(browser, solid, size):
    browser.open(solid, size)
    surface, diagram = pictures(browser, "main")
    browser.drag(".turns", 0.3, 0.7)
    turned, same = pictures(browser, "main")
    assert turned != surface and same == diagram
    browser.of(".turns", "focus()")
    browser.press("ArrowLeft")
    assert pictures(browser, "main")[0] not in (surface, turned)
    browser.press("Home")
    assert pictures(browser, "main")[0] == surface and not browser.errors


def test_a_slider_under_two_rows_of_panels_is_on_the_screen_with_the_first(browser, tmp_path):
    browser.open(explorer.export_figure(explorer.lesson(4), tmp_path / "rows.html", step=5)[0], (1366, 500))
    browser.of("img", "scrollIntoView()")
    assert browser.of("figure", "offsetHeight") > 500
    assert browser.of(".slider", "getBoundingClientRect().bottom") <= 500


def test_a_line_does_not_end_within_a_network_s_shape(browser, tmp_path):
    lesson = explorer.lesson(5)
    words = replace(lesson.steps[0], kind="text", caption="2-16-16-16-1 " * 40)
    browser.open(explorer.export_figure(replace(lesson, steps=(words,)), tmp_path / "w.html")[0], PHONE)
    lines = "[...document.querySelectorAll('.text > p > span')].map(shape => shape.getClientRects().length)"
    assert browser.value(lines) == [1] * 40


@pytest.mark.parametrize("by", ["src", "srcdoc"])
def test_it_works_in_a_sandboxed_frame(browser, solid, tmp_path, by):
    """As in a course system, and in a notebook."""
    source = solid.as_uri() if by == "src" else solid.read_text("utf-8")
    frame = f'<iframe sandbox="allow-scripts" width="900" height="700" {by}="{escape(source)}"></iframe>'
    (host := tmp_path / "host.html").write_text(f'<!doctype html><meta charset="utf-8">{frame}', "utf-8")
    browser.open(host)
    inside = {"contextId": browser.heard("Runtime.executionContextCreated")[-1]["context"]["id"]}
    before = browser.value("document.images[0].src", **inside)
    browser.value("document.querySelector('input').focus()", **inside)
    browser.press("End")
    assert browser.value("document.images[0].src", **inside) != before and not browser.errors


def test_with_scripts_off_the_words_and_the_first_pictures_remain(browser, lesson):
    browser.open(lesson, scripts=False)
    assert browser.value(SHOWN.format("main") + ".every(image => image.naturalWidth > 0)")
    assert browser.of("#s1", "disabled") and "The weight makes a step" in browser.of("main", "innerText")
