"""Draws the gallery's pictures from the lessons' covers: python packaging/thumbnails.py [NUMBER…]

The word "playground" in place of the numbers draws that card's.
"""

import sys
from dataclasses import replace

from msgspec import structs
from PIL import Image, ImageChops, ImageOps

from explorer import course
from explorer.document.scene import Scene
from explorer.engine.experiments import train_scene
from explorer.export import page_layout, render
from explorer.export.request import ExportOptions
from explorer.figures.marks import Plots, Space, Spaces, Text
from explorer.figures.themes import THEMES, Theme
from explorer.topics.playground import new_playground
from explorer.topics.playground.edits import choose_set
from explorer.ui.teaching.lessons.cards import THUMBNAILS, thumbnail
from explorer.work import finish

SIDE = 240
"""Pixels: enough for a card at 200% scale."""


def picture(scene: Scene, panel: str, theme: Theme) -> Image.Image:
    """The figure's first plot, without the words that would be too small to read."""
    options = ExportOptions((panel,), (3.4, 3.4), 200, theme.name, text_size=8)
    (figure,) = finish(page_layout.figures(scene, options))
    if isinstance(figure, Plots):
        figure = Plots(figure.plots[:1])
    elif isinstance(figure, Spaces):
        figure = figure.spaces[0]
    if isinstance(figure, Space):
        figure = replace(figure, scale=None)
    sheet = page_layout.compose([figure], options)
    # Axes, legends and colour bars are the layers that no window cuts off.
    layers = [layer for layer in sheet.layers if layer.window] or sheet.layers
    layers = [replace(one, marks=[m for m in one.marks if not isinstance(m, Text)]) for one in layers]
    image = Image.fromarray(render.pixels(replace(sheet, layers=tuple(layers)), options)).convert("RGB")
    drawn = ImageChops.difference(image, Image.new("RGB", image.size, theme.paper)).getbbox()
    return ImageOps.pad(image.crop(drawn), (SIDE, SIDE), Image.Resampling.LANCZOS, theme.paper)


def draw_playground() -> None:
    """The spirals, once they have been learnt."""
    scene = choose_set(new_playground().scene, "two spirals")
    scene = scene.with_training(settings=structs.replace(scene.training.settings, epochs=1000))
    network, _ = finish(train_scene(scene))
    for theme in THEMES.values():
        path = THUMBNAILS / f"playground-{theme.name}.png"
        picture(scene.with_network(network), "2d", theme).save(path, optimize=True)


def main(words: list[str]) -> None:
    if words in ([], ["playground"]):
        draw_playground()
        if words:
            return
    for lesson in [course.find(word) for word in words] or course.lessons():
        step = finish(course.build_lesson(lesson)).steps[lesson.cover.step]
        for theme in THEMES.values():
            path = thumbnail(lesson.number, theme)
            path.parent.mkdir(exist_ok=True)
            picture(step.scene, lesson.cover.panel, theme).save(path, optimize=True)
        print(lesson.number, lesson.title)


if __name__ == "__main__":
    main(sys.argv[1:])
