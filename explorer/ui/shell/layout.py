"""Which panels the window shows, and where: a pure function of the scene and of what the user asked for."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

from explorer.document.scene import Scene
from explorer.topics.registry import main_view
from explorer.ui.panels.panel import PanelRole
from explorer.ui.shell.dock import PanelSpec


class Column(NamedTuple):
    width: float
    """Its share of the width beside the controls; 0 for the controls themselves."""
    slots: Mapping[str, float]
    """From the top: the ids of panels that are tabs of each other, the first in front, and their share of
    the height. With 0, they get the height that they need. "plots" is both plots, the more telling first."""


Layout: TypeAlias = tuple[Column, ...]

GALLERY_WIDTH, STRIP_HEIGHT = 0.73, 0.3
CONTROLS = Column(0, {"parameters training": 1})
EXPLORE = (
    CONTROLS,
    Column(0.66, {"3d": 0.64, "2d": 0.36}),
    Column(0.34, {"network": 1, "hidden": 0.6, "error": 0}),
)
GENERAL_LAYOUTS: dict[str, Layout] = {
    "explore": EXPLORE,
    # Points are read and painted on the 2-D plot, so it needs more room than a heat map.
    "data": (CONTROLS, Column(0.66, {"3d": 0.44, "2d": 0.56}), EXPLORE[2]),
    "build": (
        CONTROLS,
        Column(0.62, {"network": 0.76, "equations": 0.24}),
        Column(0.38, {"3d": 0.54, "2d": 0.46, "error": 0}),
    ),
    "train": (
        Column(0, {"training parameters": 1, "error": 0}),
        Column(0.6, {"plots hidden comparison": 1}),
        Column(0.4, {"network": 0.6, "loss": 0.4}),
    ),
}
"""These suit any scene. The topics bring others."""


@dataclass(frozen=True)
class LayoutRequest:
    """What the user has asked to see. With nothing asked for, the scene decides."""

    name: str = ""
    """Of a ready layout."""
    step: tuple[Sequence[str], Sequence[str]] | None = None
    """The figures and the controls that a step or an exercise names."""
    gallery: bool = False


@dataclass(frozen=True)
class Catalogue:
    """The panels and the ready layouts that there are to choose from."""

    panels: Mapping[str, PanelSpec]
    layouts: Mapping[str, Layout]
    suggestions: Sequence[Callable[[Scene], str]]
    """Each topic's layout for a scene, or "" if the scene is not one of that topic's."""

    def suggestion(self, scene: Scene) -> str:
        """The layout of the first topic that claims the scene."""
        return next(filter(None, (suggest(scene) for suggest in self.suggestions)), "")


def layout_for(scene: Scene, request: LayoutRequest, catalogue: Catalogue) -> Layout:
    """The first of these decides: the gallery, a ready layout that was asked for, a step, the scene."""
    if request.gallery:
        beside = dict.fromkeys((main_view(scene), "2d"), 1)
        return Column(GALLERY_WIDTH, {"gallery": 1}), Column(1 - GALLERY_WIDTH, beside)
    if request.step and not request.name:
        return _step_layout(scene, *request.step, catalogue)
    # Rows are best read on the flat plot, unless they fill a cube.
    plots = "3d 2d" if len(scene.axes) == 2 and (not scene.samples or len(scene.domain) == 3) else "2d 3d"
    return tuple(
        Column(width, {tabs.replace("plots", plots): share for tabs, share in slots.items()})
        for width, slots in catalogue.layouts[layout_name(scene, request, catalogue)]
    )


def layout_name(scene: Scene, request: LayoutRequest, catalogue: Catalogue) -> str:
    """The ready layout that is asked for, or else the one that suits the scene."""
    plain = "data" if scene.samples and len(scene.axes) == 2 else "explore"
    return request.name or catalogue.suggestion(scene) or plain


def panels_in(layout: Layout) -> list[list[str]]:
    """The tabs of each slot."""
    return [tabs.split() for column in layout for tabs in column.slots]


def _step_layout(scene: Scene, views: Sequence[str], controls: Sequence[str], catalogue: Catalogue) -> Layout:
    """A few large figures, with the controls that they need. Panels that do not apply are left out."""

    def having(ids: Sequence[str], *roles: PanelRole) -> list[str]:
        specs = (catalogue.panels[id] for id in dict.fromkeys(ids) if id in catalogue.panels)
        return [spec.id for spec in specs if spec.role in roles and spec.applies(scene)]

    shown = having(views, "figure", "strip", "summary") or [main_view(scene)]
    shown = list(dict.fromkeys(shown + having(controls, "figure", "strip")))
    strips = having(shown, "strip")
    tall = [each for each in shown if each not in strips] or [strips.pop(0)]
    # As on a slide, the first of three has a column to itself.
    count = min(len(tall), 2 + (len(tall) > 4))
    groups = [tall[:1], tall[1:]] if len(tall) == 3 else [tall[k::count] for k in range(count)]
    slots = [dict.fromkeys(group, 1.0) for group in groups]
    slots[0] |= dict.fromkeys(strips, STRIP_HEIGHT)
    figures = tuple(Column(1 / count, each) for each in slots)
    summaries = [each for each in having(controls, "summary") if each not in shown]
    # A summary is too short to fill a column.
    if not (tabs := having(controls, "controls") or (["parameters"] if summaries else [])):
        return figures
    return Column(0, {" ".join(tabs): 1} | dict.fromkeys(summaries, 0)), *figures
