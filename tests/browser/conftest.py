"""One headless Chromium for all the browser tests."""

import http.server
import os
import threading
from pathlib import Path

import pytest

from support import need

JENKINS_POLICY = "default-src 'none'; img-src 'self'; style-src 'self'"
SUB_PATH = "/job/project/7/Coverage_Report"
DESKTOP = (1280, 900)


class JenkinsHandler(http.server.SimpleHTTPRequestHandler):
    """Serves the server's `folder` under a sub-path, with Jenkins' content security policy."""

    def translate_path(self, path):
        self.directory = str(self.server.folder)
        inside = path.startswith(SUB_PATH + "/")
        return super().translate_path(path[len(SUB_PATH):] if inside else "/no such file")

    def end_headers(self):
        self.send_header("Content-Security-Policy", JENKINS_POLICY)
        self.send_header("Cache-Control", "no-store")
        super().end_headers()

    def log_message(self, *_):
        pass


@pytest.fixture(scope="session")
def server():
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), JenkinsHandler) as instance:
        threading.Thread(target=instance.serve_forever, args=(0.05,), daemon=True).start()
        yield instance
        instance.shutdown()


@pytest.fixture(scope="session")
def chromium():
    program, driver_program = need("chromium", "chromium-browser"), need("chromedriver")
    from selenium import webdriver
    from selenium.webdriver.chrome.service import Service

    options = webdriver.ChromeOptions()
    options.binary_location = program
    for flag in ("headless=new", "disable-gpu", "disable-dev-shm-usage", "no-proxy-server"):
        options.add_argument("--" + flag)
    # The browser itself gets nowhere but to the test's own server.
    options.add_argument("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
    if os.geteuid() == 0:
        options.add_argument("--no-sandbox")  # Chromium refuses its sandbox to root
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    driver = webdriver.Chrome(service=Service(driver_program), options=options)
    yield driver
    driver.quit()


def complaints(driver):
    """What the console says went wrong. Jenkins' policy blocks every script file, as it may."""
    expected = ("favicon.ico", "script.js' ")
    return [
        entry["message"]
        for entry in driver.get_log("browser")
        if entry["level"] == "SEVERE" and not any(word in entry["message"] for word in expected)
    ]


@pytest.fixture
def browse(chromium, server):
    """browse(folder, page) opens a page and gives the driver. With `served` it comes from a
    sub-path under Jenkins' policy, and else from file://. A console error fails the test."""

    def open_page(folder, page="index.html", served=False, scripts=True, dark=False, size=DESKTOP):
        command = chromium.execute_cdp_cmd
        command("Emulation.setScriptExecutionDisabled", {"value": not scripts})
        scheme = {"name": "prefers-color-scheme", "value": "dark" if dark else "light"}
        command("Emulation.setEmulatedMedia", {"features": [scheme]})
        metrics = {"width": size[0], "height": size[1], "deviceScaleFactor": 1, "mobile": False}
        command("Emulation.setDeviceMetricsOverride", metrics)
        server.folder = Path(folder).resolve()
        remote = f"http://127.0.0.1:{server.server_port}{SUB_PATH}"
        url = f"{remote if served else server.folder.as_uri()}/{page}"
        if chromium.current_url.partition("#")[0] == url.partition("#")[0]:
            chromium.get("about:blank")  # or only the fragment would change
        chromium.get(url)
        return chromium

    yield open_page
    assert complaints(chromium) == []
