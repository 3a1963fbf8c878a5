"""PyInstaller's recipe for the stand-alone app. `python3 packaging/run.py freeze` runs it."""

import plistlib
import re
import shutil
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

from PyInstaller.utils.hooks import collect_data_files, copy_metadata

HERE, WORK, APP = Path(SPECPATH), Path(workpath), Path(DISTPATH, "nn-explorer")
sys.path.insert(0, SPECPATH)

import icons
import notices

import explorer
from explorer.course.gradescope import LIBRARIES, OPTIONAL_LIBRARIES
from explorer.resources import RESOURCES

PACKAGE = Path(explorer.__file__).parent
# Every module, since the topics and the commands are imported by name.
MODULES = [
    ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts).removesuffix(".__init__")
    for path in PACKAGE.rglob("*.py")
]
UNUSED_MODULES = """
    _curses _sqlite3 readline ssl _ssl _hashlib tkinter setuptools pip pydoc_data
    PIL._avif PIL._imagingtk PIL._imagingcms PIL._imagingft
    PySide6.QtNetwork PySide6.QtQml PySide6.QtQuick PySide6.QtTest PySide6.QtDBus
    lxml.objectify lxml.html onnx.reference onnx.backend
    OpenGL.GLUT OpenGL.GLE OpenGL.Tk
    scipy.integrate scipy.interpolate scipy.optimize scipy.signal scipy.stats scipy.special.cython_special
""".split()
UNUSED_FILES = re.compile(
    r"""\.(pyx|pxd|pxi|pyi|lib)$
    |^matplotlib/mpl-data/(sample_data|images)/|^OpenGL/DLLS/|^pyqtgraph/icons/peegee/
    |^matplotlib/mpl-data/fonts/(afm/|pdfcorefonts/|ttf/DejaVu(Serif|SansMono))|\.dist-info/(?!METADATA)
    |^icu\w+\.dll  # Qt needs Windows' own, not one from the builder's path
    |/translations/|/plugins/(egldeviceintegrations|generic|networkinformation|tls)/
    |/plugins/imageformats/(?!(lib)?qsvg)|q(gtk3|eglfs|linuxfb|minimal|vkkhrdisplay|vnc|tvirtualkeyboard)
    |Qt6?(EglFS|EglFs|Network|Pdf|Qml|Quick|VirtualKeyboard)
    |opengl32sw  # Qt would draw with it and PyOpenGL would not; the app has its own stand-in
    """,
    re.VERBOSE,
)
# Not on every Linux desktop. The rest must be the system's own: Mesa fails with an older libstdc++.
SYSTEM_LIBRARIES = [
    f"lib{name}.so*"
    for name in """bz2 expat ffi lzma uuid xcb-cursor xcb-icccm xcb-image xcb-keysyms xcb-render-util
    xcb-shape xcb-util xcb-xkb xkbcommon xkbcommon-x11""".split()
]

found = Analysis(
    [str(HERE / "launch.py")],
    # The data holds the manual, and About reads the version from the metadata.
    # A Gradescope autograder is made of our source, and of the versions of its libraries.
    datas=collect_data_files("explorer", include_py_files=True, excludes=["ui"])
    + [entry for name in ("nn-explorer", *LIBRARIES, *OPTIONAL_LIBRARIES) for entry in copy_metadata(name)],
    hiddenimports=MODULES,
    excludes=UNUSED_MODULES,
    optimize=2,  # docstrings take several megabytes
    hooksconfig={"matplotlib": {"backends": ["Agg", "PDF", "SVG"]}},
    module_collection_mode=dict.fromkeys(["pptx.oxml", "pptx.shapes"], "pyz+py"),  # they read ../templates
)
if sys.platform == "linux":
    found.exclude_system_libraries(SYSTEM_LIBRARIES)
binaries, datas = (
    [entry for entry in entries if not UNUSED_FILES.search(Path(entry[0]).as_posix())]
    for entries in (found.binaries, found.datas)
)

icons.write(RESOURCES / "icon.svg", WORK)
NOTICES = WORK / "THIRD-PARTY-NOTICES.txt"
bundled = [source for _, source, kind in (*found.pure, *binaries, *datas) if kind != "SYMLINK"]
NOTICES.write_text(notices.text(bundled), "utf-8")
code = PYZ(found.pure)


def program(name, console):
    options = [("X utf8", None, "OPTION")]  # Windows would write pipes in a code page that has no Greek
    options += [("O", None, "OPTION")] * 2  # tells libraries that they have no docstrings
    icon = str(WORK / "icon.ico") if sys.platform == "win32" else None
    return EXE(code, found.scripts, options, exclude_binaries=True, name=name, console=console, icon=icon, upx=False)


programs = [program("nn-explorer", console=sys.platform != "darwin")]
if sys.platform == "win32":  # a program there has a console or never has one
    programs.append(program("nn-explorer-window", console=False))
folder = COLLECT(*programs, binaries, datas, [(NOTICES.name, str(NOTICES), "DATA")], name=APP.name, upx=False)

if sys.platform == "darwin":
    BUNDLE(
        folder,
        name="nn-explorer.app",
        icon=str(WORK / "icon.icns"),
        bundle_identifier="nn-explorer",
        version=version("nn-explorer"),
        info_plist=plistlib.loads((HERE / "macos/Info.plist").read_bytes()),
    )
else:
    shutil.move(APP / "_internal" / NOTICES.name, APP)
if sys.platform == "win32":
    shutil.copy(WORK / "icon.ico", APP)
if sys.platform == "linux":
    shutil.copytree(HERE / "linux", APP, dirs_exist_ok=True)
    shutil.copy(RESOURCES / "icon.svg", APP)
    # Debugging symbols take 30 MB. Stripping breaks OpenBLAS and its Fortran libraries, which come patched.
    libraries = {path for path in APP.rglob("*.so*") if not path.is_symlink()}
    numpy_own, scipy_own = (set(APP.glob(f"_internal/{name}.libs/*")) for name in ("numpy", "scipy"))
    subprocess.run(["strip", "--strip-unneeded", *(libraries - numpy_own - scipy_own)], check=True)
    for copy in scipy_own:  # a name there holds a hash of the contents
        if (APP / "_internal/numpy.libs" / copy.name) in numpy_own:
            copy.unlink()
            copy.symlink_to(f"../numpy.libs/{copy.name}")
