"""What is needed of the operating system, both to run git and to run the user's programs."""

import shutil
import subprocess
import sys
from typing import Any

from costsearch._core.types import StrPath

# Arguments for `subprocess` that keep Ctrl-C from a program. Outside Windows they also mark its children, so
# that those can be ended with it.
if sys.platform == "win32":
    OWN_SESSION: dict[str, Any] = {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP}
else:
    OWN_SESSION: dict[str, Any] = {"start_new_session": True}

# A program that runs out of space often deletes what it had begun, so a full disk seldom shows exactly none.
_LEAST_FREE_BYTES = 1 << 20


def is_disk_full(path: StrPath) -> bool:
    try:
        usage = shutil.disk_usage(path)
    except OSError:
        return False
    return usage.total > 0 and usage.free < _LEAST_FREE_BYTES  # some file systems report no sizes at all
