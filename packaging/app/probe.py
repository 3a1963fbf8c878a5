"""The smoke test's eyes inside the app. From outside, OpenGL looks just like the drawing that replaces it."""

import importlib
import json
import pkgutil
import time
from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtGui import QFileOpenEvent, QTextDocument
from PySide6.QtWidgets import QApplication, QMessageBox


def attach(folder):
    """Once the window has drawn towers.nnx in 3-D, describe it in `folder`, and quit."""
    loop = QApplication.exec

    def watched(application):
        watching = _watch(application, Path(folder))
        timer = QTimer(application, interval=20)
        timer.timeout.connect(lambda: next(watching, None) or application.exit())
        timer.start()
        return loop()

    QApplication.exec = watched
    _share_at_once(Path(folder, "shared.txt"))


def _share_at_once(log):
    """Has other processes take work however short it is, and lists each call that they finish."""
    import loky

    from explorer import processes

    submit = loky.ProcessPoolExecutor.submit

    def awaited(executor, function, *arguments):
        future = submit(executor, function, *arguments)
        future.result()
        with log.open("a") as file:
            print(function.__name__, file=file)
        return future

    processes.WORTH_SECONDS, loky.cpu_count, loky.ProcessPoolExecutor.submit = 0, lambda: 2, awaited


def _watch(application, folder):
    import explorer
    from explorer.ui.plot3d import renderer
    from explorer.ui.shell import help

    frames, draw = [], renderer._draw

    def recorded(canvas, request):
        answer = draw(canvas, request)
        if request.space.marks:
            frames.append((type(canvas).__name__, answer))
        return answer

    renderer._draw = recorded
    (window,) = (each for each in application.topLevelWidgets() if each.inherits("QMainWindow"))
    while not frames:
        yield True
    report = {"drawn": time.time(), "package": explorer.__file__}
    # As the Finder opens a file.
    application.sendEvent(application, QFileOpenEvent(str(folder / "towers.nnx")))
    while window.files.name != "towers.nnx":
        yield True
    frames.clear()
    while not frames:
        yield True
    yield from [True] * 25
    report["canvas"], frame = frames[-1]
    frame.solids.save(str(folder / "solids.png"))
    window.grab().save(str(folder / "window.png"))
    report["icon"] = not application.windowIcon().pixmap(32).isNull()
    help.show_manual(window)
    pages = window.findChild(help.ManualPages)
    pages.setSource("lecturer.md")
    picture = pages.document().resource(QTextDocument.ResourceType.ImageResource, "images/towers.png")
    report["manual"] = pages.toPlainText(), bool(picture and picture.width())
    help.show_about(window)
    report["about"] = window.findChild(QMessageBox).text()
    names = [module.name for module in pkgutil.walk_packages(explorer.__path__, "explorer.")]
    report["modules"] = [importlib.import_module(name).__name__ for name in names if "__main__" not in name]
    (folder / "report.json").write_text(json.dumps(report))
