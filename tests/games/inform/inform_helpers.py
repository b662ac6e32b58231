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
# No test downloads anything. A checkout gets emglken at its first story.
needs_emglken = pytest.mark.skipif(
    not (shutil.which("node") and _emglken.is_installed()),
    reason=f"needs Node.js, and: {_emglken.INSTALL_COMMAND}",
)


def on_each_engine(*kinds):
    """Run a test for these formats: on emglken, which is the default, and again on voxam."""
    cases = []
    for kind in kinds:
        cases.append(pytest.param(kind, None, marks=needs_emglken, id=f"{kind}-emglken"))
        cases.append(pytest.param(kind, "voxam", marks=needs_voxam))
    return pytest.mark.parametrize(("kind", "interpreter"), cases)


def compile_story(source, target, *switches):
    library = "+include_path=/usr/share/inform6/library"
    subprocess.run(["inform6", "-w", "-~S", library, *switches, source, target], check=True)
    return target
