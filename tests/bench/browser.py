"""Headless Chromium, driven through ChromeDriver's WebDriver protocol. The tests use it too."""

from __future__ import annotations

import http.client
import json
import os
import re
import shutil
import subprocess
from pathlib import Path
from typing import Any

PROGRAMS = ("chromium", "chromedriver")
FLAGS = """--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
    --disable-component-update --disable-sync --window-size=1400,1000""".split()
HANG_SECONDS = 300

Point = tuple[float, float]


class Browser:
    """A context manager. Points are in CSS pixels from the top left of the window."""

    def __enter__(self) -> "Browser":
        self.driver = subprocess.Popen(
            ["chromedriver", "--port=0"], stdout=subprocess.PIPE, encoding="utf-8"
        )
        try:
            self.start_session()
        except BaseException:
            self.stop_driver()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        try:
            self.call("", method="DELETE")
        finally:
            self.stop_driver()

    def start_session(self) -> None:
        assert self.driver.stdout
        ports = (re.search(r"successfully on port (\d+)", line) for line in self.driver.stdout)
        self.port = next(int(found[1]) for found in ports if found)
        self.session = "/session"
        flags = FLAGS + ["--no-sandbox"] * (os.geteuid() == 0)
        wanted = {
            "goog:chromeOptions": {"binary": shutil.which("chromium"), "args": flags},
            "goog:loggingPrefs": {"browser": "ALL"},
        }
        self.session += "/" + self.call("", capabilities={"alwaysMatch": wanted})["sessionId"]

    def stop_driver(self) -> None:
        with self.driver:
            self.driver.terminate()

    def call(self, path: str, method: str = "POST", **body: object) -> Any:
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=HANG_SECONDS)
        connection.request(method, self.session + path, json.dumps(body) if body else None)
        response = connection.getresponse()
        value = json.load(response)["value"]
        connection.close()
        if response.status != 200:
            raise RuntimeError(value["message"])
        return value

    def open(self, page: Path) -> None:
        self.call("/url", url=page.as_uri())

    def evaluate(self, body: str, *arguments: object) -> Any:
        """Runs the body of a function, and awaits what it returns."""
        return self.call("/execute/sync", script=body, args=arguments)

    def devtools(self, command: str, **parameters: object) -> Any:
        return self.call("/goog/cdp/execute", cmd=command, params=parameters)

    def console(self) -> list[str]:
        """What has been logged since the last call, refused requests included."""
        return [entry["message"] for entry in self.call("/se/log", type="browser")]

    def point(self, selector: str, across: float = 0.5, down: float | None = None) -> Point:
        """`across` is a part of the element's width. `down` is in pixels, or else halfway."""
        box = self.evaluate(
            "return document.querySelector(arguments[0]).getBoundingClientRect().toJSON()", selector
        )
        return box["x"] + across * box["width"], box["y"] + (down or box["height"] / 2)

    def drag(self, start: Point, *further: Point) -> None:
        """With one point, this is a click."""
        first, *rest = (
            {"type": "pointerMove", "x": round(x), "y": round(y), "duration": 0}
            for x, y in (start, *further)
        )
        press, release = ({"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp"))
        steps = [first, press, *rest, release]
        self.call("/actions", actions=[{"type": "pointer", "id": "mouse", "actions": steps}])

    def click(self, selector: str) -> None:
        self.drag(self.point(selector))

    def press(self, *chords: str) -> None:
        """The keys of each chord go down in turn, and then up."""
        steps = [
            {"type": kind, "value": key}
            for chord in chords
            for kind in ("keyDown", "keyUp")
            for key in chord
        ]
        self.call("/actions", actions=[{"type": "key", "id": "keyboard", "actions": steps}])
