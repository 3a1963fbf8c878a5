"""The manual's examples run as printed, and what it points to exists."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import explorer
from explorer.cli import main

ROOT = Path(__file__).parents[1]
DOCS = ROOT / "docs"
PAGES = {path: path.read_text("utf-8") for path in (ROOT / "README.md", *DOCS.glob("*.md"))}
INTERFACE = PAGES[DOCS / "interface.md"]
USE_RAMP = """
import pathlib, explorer.topics, explorer.ui.topics
explorer.topics.__path__.insert(0, "topics")
explorer.ui.topics.__path__.insert(0, "ui/topics")
from PySide6.QtWidgets import QApplication
from explorer.ui.app import open_window
from explorer.ui.commands import iter_commands
application = QApplication()
window = open_window(pathlib.Path("settings"))
try:
    dict(iter_commands(window.commands))["Topics ▸ Ramps ▸ Ramp layout"].run()
    from tests.ui.driver import settle
    settle(window)
    print(window.docks.panel("ramp").figure_view.accessibleName())
finally:
    window.leave()
"""


def blocks(language):
    found = re.findall(rf"```{language}\n(.*?)```", INTERFACE, re.DOTALL)
    assert found
    return found


def prose(page):
    return re.sub(r"```.*?```", "", PAGES[page], flags=re.DOTALL)


def links():
    for page in PAGES:
        for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", prose(page)):
            name, _, anchor = link.partition("#")
            yield page, (page.parent / name).resolve() if name else page, anchor


def anchors(page):
    """As GitHub makes them from the headings."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def sources(*folders):
    return {path: path.read_text("utf-8") for folder in folders for path in (ROOT / folder).rglob("*.py")}


def test_examples(tmp_path, monkeypatch):
    """The commands use files that the Python examples write."""
    monkeypatch.chdir(tmp_path)
    exec("\n".join(blocks("python")), {})
    for line in "".join(blocks("sh")).splitlines():
        assert main(shlex.split(line, comments=True)[1:]) == 0, line


def test_every_public_name_is_documented():
    assert [name for name in explorer.__all__ if not re.search(rf"[`.]{name}\b", INTERFACE)] == []


def test_links_and_anchors_resolve():
    for page, target, anchor in links():
        assert target.exists(), f"{page.name} links to {target.name}"
        assert not anchor or anchor in anchors(target), f"{page.name} links to {target.name}#{anchor}"


def test_every_page_and_picture_is_linked():
    assert {*DOCS.glob("*.md"), *DOCS.glob("images/*")} <= {target for _, target, _ in links()}


def test_code_names_only_pages_that_exist():
    for path, text in sources("explorer", "packaging", "tests").items():
        for name in re.findall(r"\bdocs/([\w-]+\.md)", text):
            assert (DOCS / name).exists(), f"{path} names {name}"


def test_the_pages_link_only_to_what_the_app_ships():
    assert [target for page, target, _ in links() if page.parent == DOCS and DOCS not in target.parents] == []


def test_the_contents_list_every_page():
    assert set(DOCS.glob("*.md")) - {target for page, target, _ in links() if page.name == "index.md"} == {
        DOCS / "index.md"
    }


def test_the_source_files_that_the_pages_name_exist():
    folders = ("explorer", "packaging", "resources", "tests", "docs")
    files = "\n".join(path.as_posix() + "/" for folder in folders for path in (ROOT / folder).rglob("*"))
    for page in PAGES.keys() - {DOCS / "changelog.md"}:
        for name in re.findall(r"`([a-z_/\d]+\.py|[a-z][a-z_/\d]*/)`", prose(page)):
            assert "ramp" in name or f"/{name.rstrip('/')}/" in files, f"{page.name} names {name}"


def test_the_worked_example_of_a_topic_runs(tmp_path):
    page = PAGES[DOCS / "architecture.md"]
    files = re.findall(r"in `explorer/(\S+)`:\n\n```python\n(.*?)```", page, re.DOTALL)
    registry = (ROOT / "explorer/topics/registry.py").read_text("utf-8")
    for name, code in *files, ("topics/registry.py", registry.replace("NAMES = (", 'NAMES = ("ramp", ')):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(code, "utf-8")
    environment = os.environ | {"PYTHONPATH": os.pathsep.join([str(ROOT), *sys.path])}
    run = subprocess.run(
        [sys.executable, "-c", USE_RAMP], cwd=tmp_path, env=environment, capture_output=True, text=True
    )
    assert run.stdout.strip() == "Ramp", run.stderr
