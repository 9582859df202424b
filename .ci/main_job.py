"""Checks an installation that has no extras: mvad's distances, through the installed command."""

import subprocess
import sysconfig
import tempfile
from pathlib import Path

import numpy as np

examples = Path(__file__).resolve().parent.parent / "examples"
command = Path(sysconfig.get_path("scripts"), "indelta")
reading = [examples / "mvad.csv", "--id", "id", "--columns", "Jul.93:Jun.99"]
costs = ["--costs", examples / "mvdanes.csv", "--indel", "1.5"]

with tempfile.TemporaryDirectory() as folder:
    subprocess.run([command, "--version"], check=True, cwd=folder)
    subprocess.run([command, "pdist", *reading, *costs, "-o", "d.npy"], check=True, cwd=folder)
    total = np.load(Path(folder, "d.npy")).sum()
if total != 17_584_927:
    raise SystemExit(f"the distances of mvad sum to {total}")
