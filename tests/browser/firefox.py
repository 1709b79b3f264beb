"""Drives headless Firefox by WebDriver BiDi, over a WebSocket on the loopback interface."""

import json
import os
import pathlib
import re
import shutil
import socket
import struct
import subprocess
import tempfile

from browser import HEIGHT, Browser

KEYS = {"Tab": "\ue004", "Enter": "\ue006", "Escape": "\ue00c", "PageUp": "\ue00e",
        "PageDown": "\ue00f", "End": "\ue010", "Home": "\ue011", "ArrowLeft": "\ue012",
        "ArrowRight": "\ue014"}

# It may resolve no host, and use no proxy.
PREFERENCES = 'user_pref("network.dns.disabled", true);\nuser_pref("network.proxy.type", 0);\n'


class WebSocket:
    """As much of RFC 6455 as one client of text messages needs."""

    def __init__(self, port):
        self.socket = socket.create_connection(("127.0.0.1", port))
        self.stream = self.socket.makefile("rb")
        self.socket.sendall(
            f"GET /session HTTP/1.1\r\nHost: 127.0.0.1:{port}\r\nUpgrade: websocket\r\n"
            "Connection: Upgrade\r\nSec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n"
            "Sec-WebSocket-Version: 13\r\n\r\n".encode())
        while self.stream.readline().strip():
            pass

    def close(self):
        self.stream.close()
        self.socket.close()

    def send(self, text):
        size, mask = len(text), os.urandom(4)
        length = bytes([0x80 | size]) if size < 126 else struct.pack(">BH", 0xfe, size)
        self.socket.sendall(b"\x81" + length + mask
                            + bytes(byte ^ mask[at % 4] for at, byte in enumerate(text)))

    def receive(self):
        text, last = b"", False
        while not last:
            flags, size = self.stream.read(2)
            if size >= 126:
                size = int.from_bytes(self.stream.read(2 if size == 126 else 8), "big")
            text, last = text + self.stream.read(size), flags & 0x80
        return text


class Firefox(Browser):
    def __init__(self):
        self.profile = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        pathlib.Path(self.profile.name, "user.js").write_text(PREFERENCES)
        self.process = subprocess.Popen(
            [shutil.which("firefox-esr") or "firefox", "--headless", "--no-remote", "--profile",
             self.profile.name, "--remote-debugging-port", "0", "about:blank"],
            stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
        ports = (re.search(r"listening on ws://.*:(\d+)", line) for line in self.process.stderr)
        self.socket = WebSocket(int(next(filter(None, ports))[1]))
        self.last_id, self.complaints = 0, []
        self.call("session.new", capabilities={})
        self.tab = self.call("browsingContext.create", type="tab")["context"]
        self.call("session.subscribe", contexts=[self.tab], events=[
            "log.entryAdded", "browsingContext.userPromptOpened", "network.beforeRequestSent"])

    def close(self):
        self.call("browser.close")
        self.socket.close()
        self.process.communicate()
        self.profile.cleanup()

    def call(self, method, **params):
        self.last_id += 1
        self.socket.send(json.dumps({"id": self.last_id, "method": method, "params": params})
                         .encode())
        while (message := json.loads(self.socket.receive()))["type"] == "event":
            url = message["params"].get("request", {}).get("url", "")
            if not url.startswith(("file:", "data:font/")):  # the second is Firefox's own
                self.complaints.append(message)
        assert message["type"] == "success", message
        return message["result"]

    def set_viewport(self, width):
        self.call("browsingContext.setViewport", context=self.tab,
                  viewport={"width": width, "height": HEIGHT})

    def open(self, path):
        self.call("browsingContext.navigate", context=self.tab, url=path.as_uri(), wait="complete")

    def run(self, script):
        """The value comes as JSON, which is simpler than BiDi's own form."""
        def evaluate(method, **params):
            result = self.call(method, target={"context": self.tab}, awaitPromise=True, **params)
            assert result["type"] == "success", result
            return result["result"]

        value = evaluate("script.evaluate", expression=script, resultOwnership="root",
                         serializationOptions={"maxObjectDepth": 0})
        if "handle" not in value:
            return value.get("value")
        return json.loads(evaluate("script.callFunction", functionDeclaration="JSON.stringify",
                                   arguments=[{"handle": value["handle"]}])["value"])

    def type(self, text):
        strokes = [{"type": way, "value": key} for key in text for way in ("keyDown", "keyUp")]
        self.call("input.performActions", context=self.tab,
                  actions=[{"type": "key", "id": "keyboard", "actions": strokes}])

    def press(self, key):
        self.type(KEYS[key])

    def capture(self, whole):
        return self.call("browsingContext.captureScreenshot", context=self.tab,
                         origin="document" if whole else "viewport")["data"]
