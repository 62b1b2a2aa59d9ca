"""From a drag to a new map on `office`, timed in the browser."""

from collections.abc import Iterator

import numpy as np

from benchmarks._lab import CHROMIUM, chromium, pixel, running_lab
from benchmarks.harness import Row, at_most

# From the pointer event to the frame after the one in which the new image has loaded.
_STOPWATCH = """() => {
  window.lagsMs = [];
  let movedMs;
  addEventListener("pointermove", (event) => (movedMs = event.timeStamp), true);
  document.querySelector(".map").addEventListener("load", () =>
    requestAnimationFrame(() => setTimeout(() => lagsMs.push(performance.now() - movedMs))));
}"""
_MOVES = 60


def run() -> Iterator[Row]:
    if not CHROMIUM:
        yield Row("drag to new map", "skipped: no Chromium on PATH")
        return
    with running_lab("office") as address, chromium() as browser:
        page = browser.new_page(viewport={"width": 1366, "height": 768})
        page.goto(address)
        page.wait_for_selector(".figures img", timeout=120_000)
        page.evaluate(_STOPWATCH)
        path = [pixel(page, x_m, 3.5) for x_m in np.linspace(3, 36, _MOVES + 1)]
        page.mouse.move(*path[0])
        page.mouse.down()
        for done, point in enumerate(path[1:]):
            page.mouse.move(*point)
            page.wait_for_function(f"lagsMs.length > {done}")
        lags_ms = page.evaluate("lagsMs")
    yield at_most("drag to new map, office: median", np.median(lags_ms), 100, "ms")
    yield at_most("drag to new map, office: 95th percentile", np.percentile(lags_ms, 95), 100, "ms")
