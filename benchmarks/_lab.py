"""The lab in a headless browser, for its benchmark and its tests."""

import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import Browser, Page, sync_playwright

CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "chrome"))), None)
OFFICE_M = (40, 20)


@contextmanager
def running_lab(*arguments: str, cwd: Path | str | None = None) -> Iterator[str]:
    """Yield the address of `wallwave lab`, on a free port."""
    command = [sys.executable, "-m", "wallwave", "lab", "--port", "0", "--no-browser", *arguments]
    # NiceGUI behaves differently where it finds this variable.
    env = {name: value for name, value in os.environ.items() if name != "PYTEST_CURRENT_TEST"}
    with subprocess.Popen(command, cwd=cwd, env=env, stderr=subprocess.PIPE, text=True) as server:
        try:
            assert server.stderr
            said = server.stderr.readline()
            if not (address := re.search(r"http://\S+", said)):
                raise RuntimeError(f"the lab did not start: {said}")
            yield address[0]
        finally:
            server.terminate()
            complaints = server.communicate()[1]
            print(complaints, end="", file=sys.stderr)
    if "Traceback" in complaints:
        raise RuntimeError("the lab logged an error")


@contextmanager
def chromium() -> Iterator[Browser]:
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=CHROMIUM, args=["--disable-gpu", "--disable-quic"]
        )


def pixel(page: Page, x_m: float, y_m: float) -> tuple[float, float]:
    """Where a place of the office is on the screen."""
    box = page.locator(".map").evaluate("map => map.getBoundingClientRect().toJSON()")
    right, up = x_m / OFFICE_M[0], y_m / OFFICE_M[1]
    return box["x"] + right * box["width"], box["bottom"] - up * box["height"]
