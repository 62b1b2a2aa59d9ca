"""A corpus of 200 buildings and one of 2,000: time, and the memory of all processes together."""

import contextlib
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import psutil

from benchmarks.harness import Row, at_most

SIZES = ("building.generate.width_m=25..55", "building.generate.depth_m=12..28")
"""Generated offices about as large as the bundled one, 40 x 20 m."""


def measure(sites: int) -> tuple[float, float, float, float]:
    """Wall time in s, CPU time in s, peak memory in GB, and the size on disk in MB."""
    with tempfile.TemporaryDirectory() as folder:
        command = ["-m", "wallwave", "simulate", "office", f"--sites={sites}", f"--out={folder}"]
        command += ["--workers=2", *(f"--draw={size}" for size in SIZES)]
        start_s, peak_bytes, cpu_s = time.perf_counter(), 0, {}
        main = psutil.Popen([sys.executable, *command], stderr=subprocess.DEVNULL)
        while main.poll() is None:
            with contextlib.suppress(psutil.Error):
                processes = [main, *main.children(recursive=True)]
                peak_bytes = max(peak_bytes, sum(each.memory_info().rss for each in processes))
                cpu_s |= {each.pid: sum(each.cpu_times()[:2]) for each in processes}
            time.sleep(0.1)
        wall_s = time.perf_counter() - start_s
        if main.returncode:
            raise subprocess.CalledProcessError(main.returncode, command)
        disk_bytes = sum(path.stat().st_size for path in Path(folder).rglob("*.*"))
    return wall_s, sum(cpu_s.values()), peak_bytes / 1e9, disk_bytes / 1e6


def run() -> Iterator[Row]:
    measure(2)  # Compiles the kernels.
    wall_s, cpu_s, peak_gb, disk_mb = measure(200)
    yield at_most("200 buildings on two workers", wall_s, 60, "s")
    yield Row("  CPU time, and size on disk", f"{cpu_s:.0f} s, {disk_mb:.0f} MB")
    yield at_most("  peak memory", peak_gb, 2, "GB")
    more_wall_s, more_cpu_s, more_peak_gb, _ = measure(2000)
    yield Row("2,000 buildings", f"{more_wall_s:.0f} s, {more_peak_gb:.3g} GB")
    yield at_most("  CPU time, as a multiple of that for 200", more_cpu_s / cpu_s, 12)
    yield at_most("  peak memory, as a multiple of that for 200", more_peak_gb / peak_gb, 1.05)
