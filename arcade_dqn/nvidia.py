"""What the NVIDIA driver says of its cards. run.py asks before any library is installed."""

import shutil
import subprocess
from typing import NamedTuple

# What PyPI's PyTorch needs.
OLDEST_CAPABILITY, OLDEST_DRIVER = 7.5, 580


class Card(NamedTuple):
    uuid: str
    capability: float
    driver: int
    name: str

    @property
    def problem(self) -> str:
        """Why the latest PyTorch can't use it, and the cure; empty if it can."""
        if 0 < self.capability < OLDEST_CAPABILITY:
            return (
                f"The {self.name} has compute capability {self.capability}, and PyTorch's latest build needs "
                f"{OLDEST_CAPABILITY}. An older build can use it: see docs/gpu.md."
            )
        if self.driver < OLDEST_DRIVER:
            return f"The NVIDIA driver is version {self.driver}. Update it to {OLDEST_DRIVER} or newer."
        return ""


def _query(field: str) -> list[str]:
    if not (tool := shutil.which("nvidia-smi")):
        return []
    try:
        command = [tool, f"--query-gpu={field}", "--format=csv,noheader"]
        return subprocess.check_output(command, text=True, timeout=20, stderr=subprocess.DEVNULL).splitlines()
    except (OSError, subprocess.SubprocessError):
        return []


def cards() -> list[Card]:
    # Old drivers don't know compute_cap, and refuse any question that holds it.
    rows = _query("uuid,compute_cap,driver_version,name")
    rows = rows or [row.replace(",", ",0,", 1) for row in _query("uuid,driver_version,name")]
    cells = ([cell.strip() for cell in row.split(",", 3)] for row in rows if row.count(",") >= 3)
    return [
        Card(uuid, float(capability) if capability[0].isdigit() else 0, int(driver.split(".")[0]), name)
        for uuid, capability, driver, name in cells
    ]
