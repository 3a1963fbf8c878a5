"""Builds the sdist, builds the wheel from it, and tries the wheel outside the checkout.

python packaging/wheel_check.py [FOLDER]    keeps both in FOLDER
"""

import os
import subprocess
import sys
import tarfile
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZipFile

import smoke
from hatchling.build import build_sdist, build_wheel
from smoke import ROOT


def main(work, folder):
    with chdir(ROOT):
        sdist = folder / build_sdist(str(folder))
    with tarfile.open(sdist) as archive:
        archive.extractall(work, filter="data")
    with chdir(work / sdist.name.removesuffix(".tar.gz")):
        wheel = folder / build_wheel(str(folder))
    with ZipFile(wheel) as archive:
        held = {name: archive.read(name) for name in archive.namelist()}
    for source, place in {"resources": "explorer/data", "docs": "explorer/data/manual"}.items():
        for path in (ROOT / source).rglob("[!.]*.*"):
            assert held[f"{place}/{path.relative_to(ROOT / source).as_posix()}"] == path.read_bytes()
    assert all(name.startswith(("explorer/", "nn_explorer-")) for name in held)
    site = work / "site"
    pip = [sys.executable, "-P", "-m", "pip", "--quiet", "--disable-pip-version-check"]
    subprocess.run(
        [*pip, "install", "--no-deps", "--no-index", "--no-compile", "-t", site, wheel], check=True
    )
    os.environ["PYTHONPATH"] = str(site)
    smoke.check([site / "bin/nn-explorer"], smoke.lessons)
    smoke.check([sys.executable, ROOT / "packaging/app/launch.py"], smoke.window)


if __name__ == "__main__":
    with TemporaryDirectory() as temporary:
        main(Path(temporary), Path(sys.argv[1] if sys.argv[1:] else temporary).resolve())
