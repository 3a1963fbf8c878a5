name: Stand-alone apps

on:
  workflow_dispatch:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  freeze:
    strategy:
      fail-fast: false
      matrix:
        # A Linux app needs a glibc as new as the one it was built with.
        os: [ubuntu-22.04, windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - name: Build the app and smoke-test it
        run: python packaging/run.py freeze dist

      # Archives of our own, since an artifact loses links and the right to execute.
      - name: Pack for Linux
        if: runner.os == 'Linux'
        run: tar -C dist -cJf dist/nn-explorer-linux.tar.xz nn-explorer
      - name: Pack for macOS
        if: runner.os == 'macOS'
        run: |
          plutil -lint dist/nn-explorer.app/Contents/Info.plist
          mkdir image
          mv dist/nn-explorer.app image
          cp image/nn-explorer.app/Contents/Resources/THIRD-PARTY-NOTICES.txt image
          ln -s /Applications image
          hdiutil create -volname nn-explorer -srcfolder image -format ULMO dist/nn-explorer-macos.dmg
      - name: Pack for Windows, install, and check the file type
        if: runner.os == 'Windows'
        shell: pwsh
        run: |
          $PSNativeCommandUseErrorActionPreference = $true
          choco upgrade innosetup --yes --no-progress
          $version = python -c "import tomllib; print(tomllib.load(open('pyproject.toml', 'rb'))['project']['version'])"
          & "${env:ProgramFiles(x86)}\Inno Setup 6\ISCC.exe" "/DVersion=$version" "/DDist=$PWD\dist" packaging\app\windows\installer.iss
          Start-Process -Wait "dist\nn-explorer-$version-windows-setup.exe" "/VERYSILENT /SUPPRESSMSGBOXES"
          reg query HKCU\Software\Classes\nnexplorer.document\shell\open\command
          & "$env:LOCALAPPDATA\Programs\nn-explorer\nn-explorer.exe" lessons

      - uses: actions/upload-artifact@v5
        with:
          name: nn-explorer-${{ runner.os }}
          path: dist/nn-explorer-*
          if-no-files-found: error
