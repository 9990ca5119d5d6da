"""The least that any explorer must do: click a visible control and wait two frames. Prints the number of actions."""

import os
import random
import sys
import time
from contextlib import suppress

from playwright.sync_api import Error, sync_playwright

POINTS = """() => [...document.querySelectorAll('a[href], button, input, summary')]
  .filter(each => !each.href || each.origin === location.origin).map(each => each.getBoundingClientRect())
  .filter(box => box.width && box.top >= 0 && box.bottom < innerHeight)
  .map(box => [box.x + box.width / 2, box.y + 4])"""
TWO_FRAMES = "() => new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))"

if __name__ == "__main__":
    url, end, chooser, actions = sys.argv[1], time.monotonic() + float(sys.argv[2]), random.Random(42), 0
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=os.environ["CHROME"]).new_page()
        while time.monotonic() < end:
            with suppress(Error):
                if points := page.evaluate(POINTS):
                    page.mouse.click(*chooser.choice(points))
                else:
                    page.goto(url)
                actions += 1
                page.evaluate(TWO_FRAMES)
    print(actions)
