"""Drives headless Chromium through the DevTools protocol, on a pair of pipes."""

import json
import os
import shutil
import subprocess
from base64 import b64decode
from contextlib import contextmanager
from itertools import count
from tempfile import TemporaryDirectory

PHONE, LAPTOP = (390, 844), (1366, 768)
KEY_CODES = {"Tab": 9, "Enter": 13, "Escape": 27, "End": 35, "Home": 36, "ArrowLeft": 37, "ArrowRight": 39}
FLAGS = [
    "--headless",
    "--remote-debugging-pipe",
    "--no-sandbox",  # Chromium's sandbox does not start as root, as in a container.
    "--disable-gpu",
    "--disable-dev-shm-usage",
    "--disable-background-networking",
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--disable-features=IsolateSandboxedIframes",  # So that one session hears of a frame's requests too.
]


@contextmanager
def chromium():
    program = shutil.which("chromium")
    assert program, "These tests need Chromium."
    with TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        # Chromium reads descriptor 3 and writes to 4.
        command = ["sh", "-c", 'exec "$@" 3<&0 4>&1 >/dev/null 2>&1', "sh", program, *FLAGS]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        with subprocess.Popen([*command, f"--user-data-dir={profile}"], **pipes) as process:
            yield Browser(process)  # It ends when its pipe is closed.


class Browser:
    def __init__(self, process):
        self._process, self._ids, self._unread, self._tab, self.events = process, count(), b"", {}, []
        target = self.send("Target.createTarget", url="about:blank")
        self._tab = self.send("Target.attachToTarget", flatten=True, **target)
        for domain in "Page", "Network", "Runtime", "Log":
            self.send(f"{domain}.enable")

    def send(self, method, **params):
        message = {"id": next(self._ids), "method": method, "params": params, **self._tab}
        self._process.stdin.write(json.dumps(message).encode() + b"\0")
        self._process.stdin.flush()
        while (reply := self._receive()).get("id") != message["id"]:
            pass
        assert "result" in reply, reply
        return reply["result"]

    def _receive(self):
        while b"\0" not in self._unread:
            more = os.read(self._process.stdout.fileno(), 1 << 20)
            assert more, "Chromium has ended."
            self._unread += more
        text, _, self._unread = self._unread.partition(b"\0")
        self.events.append(message := json.loads(text))
        return message

    def heard(self, method):
        return [event["params"] for event in self.events if event.get("method") == method]

    def open(self, path, size=LAPTOP, scripts=True):
        self.touch = size == PHONE
        width, height = size
        screen = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": self.touch}
        self.send("Emulation.setDeviceMetricsOverride", **screen)
        self.send("Emulation.setTouchEmulationEnabled", enabled=self.touch)
        self.send("Emulation.setScriptExecutionDisabled", value=not scripts)
        self.events.clear()
        self.send("Page.navigate", url=path.as_uri())
        self.wait_for_load()

    def wait_for_load(self):
        while not self.heard("Page.loadEventFired"):
            self._receive()

    @property
    def requests(self):
        """Every address that was asked for, apart from data in the page itself."""
        urls = [each["request"]["url"] for each in self.heard("Network.requestWillBeSent")]
        return [url for url in urls if not url.startswith("data:")]

    @property
    def errors(self):
        """Exceptions, and whatever the page's security policy blocked."""
        logged = [each for each in self.heard("Log.entryAdded") if each["entry"]["level"] == "error"]
        return logged + self.heard("Runtime.exceptionThrown")

    def value(self, expression, **where):
        options = {"returnByValue": True, "awaitPromise": True, **where}
        reply = self.send("Runtime.evaluate", expression=expression, **options)
        assert "exceptionDetails" not in reply, reply
        return reply["result"].get("value")

    def of(self, selector, attribute):
        return self.value(f"document.querySelector({json.dumps(selector)}).{attribute}")

    def box(self, selector):
        """Where an element is, once it has been scrolled into view."""
        self.of(selector, "scrollIntoView({block: 'center'})")
        self.value("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")
        return self.of(selector, "getBoundingClientRect().toJSON()")

    def press(self, key):
        event = {"key": key, "windowsVirtualKeyCode": KEY_CODES[key]}
        self.send("Input.dispatchKeyEvent", type="keyDown", text="\r" * (key == "Enter"), **event)
        self.send("Input.dispatchKeyEvent", type="keyUp", **event)

    def drag(self, selector, start=0.5, end=0.5):
        """By a finger or the mouse, between two shares of the element's width. With no way to go, a click."""
        box = self.box(selector)
        path = [start + (end - start) * k / 8 for k in range(9 if start != end else 1)]
        points = [{"x": box["x"] + x * box["width"], "y": box["y"] + box["height"] / 2} for x in path]
        if self.touch:
            for k, point in enumerate(points):
                self.send(
                    "Input.dispatchTouchEvent", type="touchMove" if k else "touchStart", touchPoints=[point]
                )
            self.send("Input.dispatchTouchEvent", type="touchEnd", touchPoints=[])
        else:
            kinds = ["mousePressed", *["mouseMoved"] * (len(points) - 1), "mouseReleased"]
            for kind, point in zip(kinds, [*points, points[-1]], strict=True):
                self.send("Input.dispatchMouseEvent", type=kind, button="left", clickCount=1, **point)
        self.box(selector)

    def screenshot(self):
        """The whole page, as a PNG."""
        size = self.send("Page.getLayoutMetrics")["cssContentSize"]
        whole = {"captureBeyondViewport": True, "clip": size | {"scale": 1}}
        return b64decode(self.send("Page.captureScreenshot", **whole)["data"])
