"""Each browser test runs in Chromium and in Firefox."""

import http.server
import threading
from pathlib import Path

import pytest

from browser_engines import PATIENCE_SECONDS, Chromium, Firefox, until

JENKINS_POLICY = "default-src 'none'; img-src 'self'; style-src 'self'"
SUB_PATH = "/job/project/7/Coverage_Report"
DESKTOP = (1280, 900)
WINDOW = "return [innerWidth, innerHeight, matchMedia('(prefers-color-scheme: dark)').matches]"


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
def started():
    """Both stay open, since Firefox takes seconds to start."""
    browsers = {}
    yield browsers
    for browser in browsers.values():
        browser.driver.quit()


@pytest.fixture(params=[Chromium, Firefox])
def engine(request, started):
    if request.param not in started:
        started[request.param] = request.param()
    return started[request.param]


@pytest.fixture
def browse(engine, server):
    """browse(folder, page) opens a page and gives the driver. With `served` it comes from a
    sub-path under Jenkins' policy, and else from file://. A console error fails the test."""

    def open_page(folder, page="index.html", served=False, scripts=True, dark=False, size=DESKTOP):
        engine.prepare(scripts, dark, size)
        server.folder = Path(folder).resolve()
        remote = f"http://127.0.0.1:{server.server_port}{SUB_PATH}"
        url = f"{remote if served else server.folder.as_uri()}/{page}"
        driver = engine.driver
        driver.set_script_timeout(PATIENCE_SECONDS)
        if driver.current_url.partition("#")[0] == url.partition("#")[0]:
            driver.get("about:blank")  # or only the fragment would change
        driver.get(url)
        until(driver, lambda: driver.execute_script(WINDOW) == [*size, dark])
        return driver

    yield open_page
    # Jenkins' policy blocks every script file, as it may.
    expected = ("favicon.ico", "script.js' ", "script.js from being executed")
    assert [e for e in engine.take_errors() if not any(word in e for word in expected)] == []
