import importlib.metadata
import os
import plistlib
import runpy
import shutil
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image

from explorer.resources import RESOURCES

APP = Path(__file__).parents[2] / "packaging/app"
TOOLS = ("desktop-file-validate", "update-desktop-database", "update-mime-database")


@pytest.mark.skipif(not all(map(shutil.which, TOOLS)), reason="needs the freedesktop tools")
def test_install_registers_the_file_type_and_removal_undoes_it(tmp_path):
    app, data = tmp_path / "my $apps" / "nn-explorer", tmp_path / ".local/share"
    shutil.copytree(APP / "linux", app)
    shutil.copy(RESOURCES / "icon.svg", app)
    (app / "nn-explorer").touch()
    environment = os.environ | {"HOME": str(tmp_path), "XDG_DATA_HOME": str(data)}
    subprocess.run([app / "install.sh"], env=environment, check=True)
    entry, link = data / "applications/nn-explorer.desktop", tmp_path / ".local/bin/nn-explorer"
    assert subprocess.check_output(["desktop-file-validate", entry]) == b""
    assert f'Exec="{tmp_path}/my \\\\$apps/nn-explorer/nn-explorer" %f' in entry.read_text()
    assert "application/x-nn-explorer:*.nnx" in (data / "mime/globs2").read_text()
    assert "application/x-nn-explorer=nn-explorer.desktop" in entry.with_name("mimeinfo.cache").read_text()
    assert link.resolve() == app / "nn-explorer"

    subprocess.run([app / "install.sh", "--remove"], env=environment, check=True)
    assert not entry.exists() and not link.is_symlink()
    assert "nnx" not in (data / "mime/globs2").read_text()


def test_macos_opens_the_type_that_it_declares():
    info = plistlib.loads((APP / "macos/Info.plist").read_bytes())
    (declared,), (opened,) = info["UTExportedTypeDeclarations"], info["CFBundleDocumentTypes"]
    assert opened["LSItemContentTypes"] == [declared["UTTypeIdentifier"]]
    assert declared["UTTypeTagSpecification"]["public.filename-extension"] == ["nnx"]


def test_icons_show_the_towers_at_every_size(tmp_path):
    runpy.run_path(APP / "icons.py")["write"](RESOURCES / "icon.svg", tmp_path)
    with Image.open(tmp_path / "icon.ico") as ico, Image.open(tmp_path / "icon.icns") as icns:
        assert {(16, 16), (32, 32), (256, 256)} <= ico.info["sizes"] and icns.size == (1024, 1024)
        assert ico.getpixel((112, 180)) == icns.getpixel((460, 680)) == (0x25, 0x63, 0xD9, 255)


def test_notices_cover_what_is_bundled_and_nothing_else():
    notices = runpy.run_path(APP / "notices.py")
    with pytest.MonkeyPatch.context() as patch:
        few = [importlib.metadata.distribution(name) for name in ("numpy", "pytest")]
        patch.setattr(importlib.metadata, "distributions", lambda: few)
        patch.setattr(sys, "platform", "darwin")  # no system libraries to look up
        text = notices["text"]([np.__file__])
    for phrase in ("NumPy Developers", "GNU LESSER GENERAL", "The Inter Project", "Material Design Icons"):
        assert phrase in text
    assert "pytest" not in text
    with pytest.raises(LookupError, match="no licence file"):
        notices["licence_files"](SimpleNamespace(name="bare", files=[Path("bare/licence.py")]))
