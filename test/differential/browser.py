"""Headless Chromium and Firefox, each driven through a loopback port of its own and kept off the network."""

import base64
import json
import os
import re
import shutil
import socket
import subprocess
import tempfile
import time
import urllib.error
import urllib.request
from abc import ABC, abstractmethod
from pathlib import Path
from typing import Any

TAB, ENTER, END, HOME, LEFT, UP, RIGHT, DOWN = "\ue004", "\ue007", *(chr(code) for code in range(0xE010, 0xE016))
START_SECONDS = 120


def program(name: str) -> str:
    path = shutil.which(name)
    if not path:
        raise FileNotFoundError(f"{name} is missing; scripts/test installs it")
    return path


class Browser(ABC):
    """What a test does with a page, in terms of WebDriver's commands."""

    @abstractmethod
    def send(self, command: str, **parameters: Any) -> Any:
        """`command` is the name that Marionette gives it."""

    @abstractmethod
    def resize(self, width: int, height: int = 800) -> None: ...

    @abstractmethod
    def console(self) -> list[str]:
        """What the page has logged since the last call."""

    @abstractmethod
    def close(self) -> None: ...

    def open(self, page: Path, view: str = "") -> None:
        self.send("Navigate", url="about:blank")
        self.send("Navigate", url=page.as_uri() + view)

    def evaluate(self, expression: str) -> Any:
        """After the events that earlier steps have caused, and the next frame. It sees the DOM, but no script."""
        script = f"await new Promise(done => requestAnimationFrame(() => setTimeout(done))); return {expression}"
        return self.send("ExecuteScript", script=f"return (async () => {{ {script} }})()", args=[])

    def texts(self, selector: str) -> list[str]:
        return self.evaluate(f"[...document.querySelectorAll({json.dumps(selector)})].map(each => each.textContent)")

    def element(self, xpath: str) -> str:
        self.evaluate("null")
        return next(iter(self.send("FindElement", using="xpath", value=xpath).values()))

    def click(self, xpath: str) -> None:
        self.send("ElementClick", id=self.element(xpath))

    def type(self, xpath: str, keys: str) -> None:
        self.send("ElementSendKeys", id=self.element(xpath), text=keys)

    def press(self, keys: str) -> None:
        """On whatever has the focus."""
        self.evaluate("null")
        strokes = [{"type": kind, "value": key} for key in keys for kind in ("keyDown", "keyUp")]
        self.send("PerformActions", actions=[{"type": "key", "id": "keyboard", "actions": strokes}])

    def screenshot(self) -> bytes:
        self.evaluate("null")
        return base64.b64decode(self.send("TakeScreenshot", full=False))


class Chromium(Browser):
    """Through ChromeDriver."""

    OFFLINE = ["--disable-quic", "--disable-background-networking", "--disable-component-update", "--disable-sync"]
    ROUTES = {
        "Navigate": "/url",
        "Back": "/back",
        "Refresh": "/refresh",
        "ExecuteScript": "/execute/sync",
        "FindElement": "/element",
        "ElementClick": "/element/{id}/click",
        "ElementSendKeys": "/element/{id}/value",
        "PerformActions": "/actions",
    }

    def __init__(self) -> None:
        # Through a pipe, since a freshly bootstrapped system cannot even resolve "localhost".
        flags = ["--headless", "--disable-gpu", "--no-first-run", "--remote-debugging-pipe", *self.OFFLINE]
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

    def stop_driver(self) -> None:
        with self.driver:
            self.driver.terminate()

    def close(self) -> None:
        self.opener.open(urllib.request.Request(self.url, method="DELETE")).close()
        self.stop_driver()

    def post(self, route: str, **body: Any) -> Any:
        try:
            with self.opener.open(self.url + route, json.dumps(body).encode(), timeout=START_SECONDS) as reply:
                return json.load(reply)["value"]
        except urllib.error.HTTPError as error:
            raise AssertionError(json.load(error)["value"]["message"]) from None

    def devtools(self, command: str, **parameters: Any) -> Any:
        return self.post("/goog/cdp/execute", cmd=command, params=parameters)

    def send(self, command: str, **parameters: Any) -> Any:
        if command == "TakeScreenshot":
            return self.devtools("Page.captureScreenshot")["data"]
        return self.post(self.ROUTES[command].format(**parameters), **parameters)

    def resize(self, width: int, height: int = 800) -> None:
        self.devtools(
            "Emulation.setDeviceMetricsOverride", width=width, height=height, deviceScaleFactor=1, mobile=False
        )

    def prefer(self, scheme: str) -> None:
        self.devtools("Emulation.setEmulatedMedia", features=[{"name": "prefers-color-scheme", "value": scheme}])

    def console(self) -> list[str]:
        return [entry["message"] for entry in self.post("/se/log", type="browser")]


class Firefox(Browser):
    """Through Marionette, which is built in: Debian has no geckodriver. A message is "LENGTH:JSON"."""

    PREFERENCES = {
        "marionette.port": 0,
        "network.dns.disabled": True,
        "network.trr.mode": 5,
        "network.proxy.type": 0,
        "network.captive-portal-service.enabled": False,
        "network.connectivity-service.enabled": False,
        "app.normandy.enabled": False,
        "browser.newtabpage.enabled": False,
        "browser.region.update.enabled": False,
        "browser.startup.page": 0,
        "datareporting.policy.dataSubmissionEnabled": False,
        "dom.push.connection.enabled": False,
        "extensions.update.enabled": False,
        "dom.ipc.processPrelaunch.enabled": False,
        "fission.autostart": False,
        "toolkit.legacyUserProfileCustomizations.stylesheets": True,
    }

    def __init__(self) -> None:
        self.folder = tempfile.TemporaryDirectory(prefix="pgokit-")
        profile = Path(self.folder.name)
        settings = (f"user_pref({json.dumps(key)}, {json.dumps(value)});\n" for key, value in self.PREFERENCES.items())
        (profile / "user.js").write_text("".join(settings))
        # The toolbars would keep the window wider than a phone.
        (profile / "chrome").mkdir()
        (profile / "chrome" / "userChrome.css").write_text(
            ":root { min-width: 0 !important } #navigator-toolbox { display: none !important }"
        )
        command = [program("firefox-esr"), "--headless", "--marionette", "--no-remote", "--profile", str(profile)]
        with (profile / "log").open("w") as log:
            self.process = subprocess.Popen(command, stdout=log, stderr=log, env={**os.environ, "HOME": str(profile)})
        self.log = (profile / "log").open(errors="replace")
        try:
            with socket.create_connection(("127.0.0.1", self.await_port(profile)), START_SECONDS) as connection:
                self.stream = connection.makefile("rwb")
            self.receive()
            self.send("NewSession")
        except BaseException:
            self.stop()
            raise

    def await_port(self, profile: Path) -> int:
        notice, deadline = profile / "MarionetteActivePort", time.monotonic() + START_SECONDS
        while not (notice.exists() and notice.read_text()):
            if self.process.poll() is not None or time.monotonic() > deadline:
                raise AssertionError(f"Firefox did not start:\n{self.log.read()}")
            time.sleep(0.1)
        return int(notice.read_text())

    def stop(self) -> None:
        with self.folder, self.log, self.process:
            self.process.terminate()

    def close(self) -> None:
        self.stream.close()
        self.stop()

    def receive(self) -> Any:
        length = b""
        while (byte := self.stream.read(1)).isdigit():
            length += byte
        return json.loads(self.stream.read(int(length)))

    def send(self, command: str, **parameters: Any) -> Any:
        message = json.dumps([0, 0, f"WebDriver:{command}", parameters]).encode()
        self.stream.write(b"%d:%s" % (len(message), message))
        self.stream.flush()
        _, _, error, result = self.receive()
        if error:
            raise AssertionError(error["message"])
        return result.get("value", result) if isinstance(result, dict) else result

    def resize(self, width: int, height: int = 800) -> None:
        self.send("SetWindowRect", width=width, height=height)

    def console(self) -> list[str]:
        return [line for line in self.log.readlines() if line.startswith("JavaScript error: file:")]
