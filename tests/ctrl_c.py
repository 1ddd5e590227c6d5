"""`descentlab`, which gets a Ctrl-C once the file named by CTRL_C_FILE exists.

Windows has no SIGTERM, and sends Ctrl-C only to a whole console, the tests included.
"""

import os
import signal
import sys
import threading
import time


def press_when_asked():
    while not os.path.exists(os.environ["CTRL_C_FILE"]):
        time.sleep(0.05)
    signal.raise_signal(signal.SIGINT)


if __name__ == "__main__":
    from descentlab.cli import main

    threading.Thread(target=press_when_asked, daemon=True).start()
    sys.exit(main())
