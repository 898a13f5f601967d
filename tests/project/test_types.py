"""mypy passes users' correct programs, and catches their slips.

In programs/, each slip is marked with `# type: ignore[its code]`. Under --strict a mark that is not
needed is itself an error, so a slip that gets through fails this test too.
"""

from pathlib import Path

import pytest
from support import needs_processes, run_python


@needs_processes
@pytest.mark.once
def test_users_programs(tmp_path):
    programs = sorted(Path(__file__).with_name("programs").glob("*.py"))
    done = run_python("-m", "mypy", "--strict", "--config-file=", *programs, cwd=tmp_path)
    assert done.stdout == f"Success: no issues found in {len(programs)} source files\n", done.stderr
