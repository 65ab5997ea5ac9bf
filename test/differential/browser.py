"""Headless Chromium, driven through ChromeDriver's WebDriver protocol on a loopback port of its own."""

import base64
import json
import os
import re
import shutil
import subprocess
import urllib.error
import urllib.request
from pathlib import Path
from typing import Any

OFFLINE = ["--disable-quic", "--disable-background-networking", "--disable-component-update", "--disable-sync"]


def program(name: str) -> str:
    path = shutil.which(name)
    if not path:
        raise FileNotFoundError(f"{name} is missing; scripts/test installs it")
    return path


class Browser:
    def __init__(self, width: int = 1280, height: int = 800) -> None:
        # Through a pipe, since a freshly bootstrapped system cannot even resolve "localhost".
        flags = ["--headless", "--disable-gpu", "--no-first-run", "--remote-debugging-pipe", *OFFLINE]
        flags += ["--no-sandbox"] if os.geteuid() == 0 else []
        options = {
            "goog:chromeOptions": {"binary": program("chromium"), "args": flags},
            "goog:loggingPrefs": {"browser": "ALL"},
        }
        self.opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        self.driver = subprocess.Popen([program("chromedriver"), "--port=0"], stdout=subprocess.PIPE, text=True)
        try:
            started = (re.search(r"successfully on port (\d+)", line) for line in self.driver.stdout)
            self.url = f"http://127.0.0.1:{next(filter(None, started))[1]}/session"
            self.url += "/" + self.post("", capabilities={"alwaysMatch": options})["sessionId"]
        except BaseException:
            self.stop_driver()
            raise
        self.emulate("setDeviceMetricsOverride", width=width, height=height, deviceScaleFactor=1, mobile=False)

    def stop_driver(self) -> None:
        with self.driver:
            self.driver.terminate()

    def close(self) -> None:
        self.opener.open(urllib.request.Request(self.url, method="DELETE")).close()
        self.stop_driver()

    def post(self, command: str, **body: Any) -> Any:
        try:
            with self.opener.open(self.url + command, json.dumps(body).encode(), timeout=120) as reply:
                return json.load(reply)["value"]
        except urllib.error.HTTPError as error:
            raise AssertionError(json.load(error)["value"]["message"]) from None

    def emulate(self, command: str, **parameters: Any) -> None:
        self.post("/goog/cdp/execute", cmd=f"Emulation.{command}", params=parameters)

    def prefer(self, scheme: str) -> None:
        self.emulate("setEmulatedMedia", features=[{"name": "prefers-color-scheme", "value": scheme}])

    def open(self, page: Path, view: str = "") -> None:
        self.post("/url", url="about:blank")
        self.post("/url", url=page.as_uri() + view)

    def evaluate(self, expression: str) -> Any:
        """After the events that earlier steps have caused, and the next frame."""
        script = f"await new Promise(done => requestAnimationFrame(() => setTimeout(done))); return {expression}"
        return self.post("/execute/sync", script=f"return (async () => {{ {script} }})()", args=[])

    def texts(self, selector: str) -> list[str]:
        return self.evaluate(f"[...document.querySelectorAll({json.dumps(selector)})].map(each => each.textContent)")

    def element(self, xpath: str) -> str:
        self.evaluate("null")
        return "/element/" + next(iter(self.post("/element", using="xpath", value=xpath).values()))

    def click(self, xpath: str) -> None:
        self.post(self.element(xpath) + "/click")

    def type(self, xpath: str, keys: str) -> None:
        self.post(self.element(xpath) + "/value", text=keys)

    def console(self) -> list[str]:
        """What was logged since the last call."""
        return [entry["message"] for entry in self.post("/se/log", type="browser")]

    def screenshot(self) -> bytes:
        self.evaluate("null")
        return base64.b64decode(self.post("/goog/cdp/execute", cmd="Page.captureScreenshot", params={})["data"])
