"""Where the stand-alone app starts."""

import multiprocessing
import os
import sys

if __name__ == "__main__":
    # PyInstaller gives Matplotlib a new folder at each start, so it would list the system's fonts every time.
    os.environ.pop("MPLCONFIGDIR", None)
    multiprocessing.freeze_support()  # the process that marks files is this program again
    if "NN_EXPLORER_PROBE" in os.environ:
        import probe

        probe.attach(os.environ["NN_EXPLORER_PROBE"])
    from explorer.cli import main

    sys.exit(main())
