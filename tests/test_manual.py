"""The manual's examples run as printed, and what it points to exists."""

import re
import shlex
from pathlib import Path

import explorer
from explorer.cli import main

ROOT = Path(__file__).parents[1]
DOCS = ROOT / "docs"
PAGES = {path: path.read_text("utf-8") for path in (ROOT / "README.md", *DOCS.glob("*.md"))}
INTERFACE = PAGES[DOCS / "interface.md"]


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


def test_menu_commands_have_the_labels_that_the_manual_gives():
    code = "".join(sources("explorer/ui").values()).replace("&", "")
    paths = re.findall(r"\*\*(\w+ ▸[^*]+)\*\*", " ".join(" ".join(PAGES.values()).split()))
    assert paths
    assert [label for path in paths for label in path.split(" ▸ ") if f'"{label}"' not in code] == []
