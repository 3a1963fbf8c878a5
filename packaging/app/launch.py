"""Where the stand-alone app starts."""

import multiprocessing
import os
import sys

if __name__ == "__main__":
    # PyInstaller gives Matplotlib a new folder at each start, so it would list the system's fonts every time.
    # The user's own Matplotlib must not share that list, since the app lacks some of its fonts.
    os.environ["MPLCONFIGDIR"] = os.path.join(
        os.environ.get("LOCALAPPDATA") or os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"),
        "nn-explorer",
    )
    multiprocessing.freeze_support()  # the process that marks files is this program again
    if "NN_EXPLORER_PROBE" in os.environ:
        import probe

        probe.attach(os.environ["NN_EXPLORER_PROBE"])
    from explorer.cli import main

    sys.exit(main())
