"""Third-party notices for the stand-alone app, from the licence files of whatever went into it."""

import os
import platform
import re
import subprocess
import sys
import sysconfig
from importlib import metadata
from pathlib import Path

from explorer.resources import RESOURCES

TEXTS = Path(__file__).parent / "licences"
LICENCE = re.compile(r"licen[cs]e|copying|notice", re.IGNORECASE)
CODE = (".py", ".pyc", ".pyi")
QT = ("pyside6_essentials", "shiboken6")  # their wheels hold no licence file

INTRODUCTION = """\
This copy of nn-explorer includes the software, fonts and icons below, each under its own terms.
None of these terms is a licence for nn-explorer itself."""

LGPL = """\
Qt, PySide6 and Shiboken6 are copyright The Qt Company Ltd. and other contributors. They are used, unmodified,
under the GNU Lesser General Public License, version 3, which follows with the GNU General Public License
that it supplements.

They are shared libraries, in the app's PySide6 and shiboken6 folders. You may replace them with compatible
versions of your own, and reverse-engineer the app to debug such changes. Their source code is at
https://download.qt.io/official_releases/qt/ and https://download.qt.io/official_releases/QtForPython/."""

WITHIN_QT = """\
Qt holds code by others, whose notices are in its source and at https://doc.qt.io/qt-6/licenses-used-in-qt.html.
Portions of this software are copyright The FreeType Project (https://freetype.org). All rights reserved."""


def text(sources):
    """The notices for these files. A distribution that has no licence file stops the build."""
    paths = {os.path.realpath(source) for source in sources if source and os.path.isfile(source)}
    sections = {f"Python {platform.python_version()}": _python()}
    for package in sorted(metadata.distributions(), key=lambda package: package.name.lower()):
        files = {os.path.realpath(file.locate()) for file in package.files}
        name = package.name.lower()
        # PyInstaller's part is the program that starts Python.
        if (files & paths or name == "pyinstaller") and name not in ("nn-explorer", *QT):
            sections[f"{package.name} {package.version}"] = licence_files(package)
        paths -= files
    qt = metadata.distribution(QT[0])
    sections[f"Qt, PySide6 and Shiboken6 {qt.version}"] = _join(LGPL, _kept("LGPL-3.0"), _kept("GPL-3.0"))
    sections["Third-party code within Qt"] = _join(WITHIN_QT, "ICU, on Linux:", _kept("ICU"))
    sections["The Inter font"] = _read(RESOURCES / "fonts/LICENSE.txt")
    sections["Material Design Icons"] = _read(RESOURCES / "icons/LICENSE.txt")
    if sys.platform == "linux":
        sections |= _debian(path for path in paths if re.match(r"(/usr)?/lib/.*\.so", path))
    rule = "=" * 100
    contents = "\n".join(f"  {title}" for title in sections)
    bodies = (f"{rule}\n{title}\n{rule}\n\n{body}" for title, body in sections.items())
    return _join(INTRODUCTION, contents, *bodies) + "\n"


def licence_files(package):
    files = [file for file in package.files if LICENCE.search(str(file)) and file.suffix not in CODE]
    if not files:
        raise LookupError(f"{package.name} has no licence file, so its notice must be added to {__file__}.")
    return _join(*(f"--- {file}\n\n{_read(file.locate())}" for file in files))


def _python():
    folder = Path(sys.base_prefix if os.name == "nt" else sysconfig.get_path("stdlib"))
    return _read(min(folder.glob("LICENSE*.txt")))  # Conda's is LICENSE_PYTHON.txt.


def _debian(libraries):
    """The libraries that came from the system, which must be Debian or Ubuntu."""
    patterns = ["*/" + "/".join(Path(library).parts[-2:]) for library in libraries]
    owners = subprocess.check_output(["dpkg-query", "--search", *patterns], text=True)
    packages = sorted({line.split(":")[0] for line in owners.splitlines()})
    return {package: _read(Path("/usr/share/doc", package, "copyright")) for package in packages}


def _kept(name):
    return _read(TEXTS / f"{name}.txt")


def _read(path):
    return Path(path).read_text("utf-8", "replace").strip("\n")


def _join(*parts):
    return "\n\n".join(parts)
