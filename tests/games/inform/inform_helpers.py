"""What the tests of the Inform adapter share."""

import shutil
import subprocess
from pathlib import Path

import pytest
from helpers import LOGS, needs, needs_voxam

from games.inform import _emglken

HERE = Path(__file__).parent
PROBE = HERE / "probe.inf"
FERRY = LOGS / "glulx" / "ferry.ulx"

needs_inform6 = needs("inform6")
# No test downloads anything. A checkout gets Glulxe at its first Glulx story.
needs_glulxe = pytest.mark.skipif(
    not (shutil.which("node") and _emglken._is_in(_emglken._FOLDER)),
    reason=f"needs Node.js, and: {_emglken.INSTALL_COMMAND}",
)


def on_each_engine(*kinds):
    """Run a test for these formats. A Glulx story plays on Glulxe, and again on voxam."""
    cases = [pytest.param(kind, "voxam", marks=needs_voxam) for kind in kinds]
    for kind in sorted({"ulx", "gblorb"} & set(kinds)):
        cases.append(pytest.param(kind, None, marks=needs_glulxe, id=f"{kind}-glulxe"))
    return pytest.mark.parametrize(("kind", "interpreter"), cases)


def compile_story(source, target, *switches):
    library = "+include_path=/usr/share/inform6/library"
    subprocess.run(["inform6", "-w", "-~S", library, *switches, source, target], check=True)
    return target
