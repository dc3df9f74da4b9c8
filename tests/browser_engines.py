"""Headless Chromium and Firefox behind one interface. Neither can reach any host but this one.

A driver does not wait for what a click, a key or Back sets off: another page, a file of data, an
event. So a test looks at the result only through the functions below, which do.
"""

import os

from support import need

PATIENCE_SECONDS = 120


def until(page, condition):
    """Waits for a true value, and gives it. Pages and elements may come and go meanwhile."""
    from selenium.common.exceptions import WebDriverException
    from selenium.webdriver.support.ui import WebDriverWait

    wait = WebDriverWait(page, PATIENCE_SECONDS, 0.02, ignored_exceptions=[WebDriverException])
    return wait.until(lambda _: condition())


def address(page):
    """The page's address, once it has loaded. The driver's own idea of it may lag."""
    script = "return document.readyState === 'complete' && location.href"
    return until(page, lambda: page.execute_script(script))


def visit(link):
    """Clicks a link, or something in one, and gives the address once that page has loaded."""
    page = link.parent
    script = "return new URL(arguments[0].closest('a').getAttribute('href'), location).href"
    target = page.execute_script(script, link)
    link.click()
    until(page, lambda: address(page) == target)
    return target


def go_back(page):
    left = address(page)
    page.back()
    until(page, lambda: address(page) != left)


class Chromium:
    FLAGS = """headless=new disable-gpu disable-dev-shm-usage no-proxy-server disable-quic
    no-first-run disable-background-networking disable-component-update disable-sync"""

    def __init__(self):
        program, driver_program = need("chromium", "chromium-browser"), need("chromedriver")
        from selenium import webdriver
        from selenium.webdriver.chrome.service import Service

        options = webdriver.ChromeOptions()
        options.binary_location = program
        for flag in self.FLAGS.split():
            options.add_argument("--" + flag)
        options.add_argument("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
        if os.geteuid() == 0:
            options.add_argument("--no-sandbox")  # Chromium refuses its sandbox to root
        options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
        self.driver = webdriver.Chrome(service=Service(driver_program), options=options)

    def prepare(self, scripts, dark, size):
        command = self.driver.execute_cdp_cmd
        command("Emulation.setScriptExecutionDisabled", {"value": not scripts})
        scheme = {"name": "prefers-color-scheme", "value": "dark" if dark else "light"}
        command("Emulation.setEmulatedMedia", {"features": [scheme]})
        metrics = {"width": size[0], "height": size[1], "deviceScaleFactor": 1, "mobile": False}
        command("Emulation.setDeviceMetricsOverride", metrics)

    def take_errors(self):
        return [e["message"] for e in self.driver.get_log("browser") if e["level"] == "SEVERE"]


class Firefox:
    PREPARE = """
    const [scripts, dark, [width, height]] = arguments;
    Services.prefs.setBoolPref("javascript.enabled", scripts);
    Services.prefs.setIntPref("layout.css.prefers-color-scheme.content-override", dark ? 0 : 1);
    const style = gBrowser.selectedBrowser.style;
    style.minWidth = style.maxWidth = `${width}px`;
    style.minHeight = style.maxHeight = `${height}px`;
    """
    TAKE_ERRORS = """
    const errors = Services.console.getMessageArray().filter((entry) =>
      entry instanceof Ci.nsIScriptError && entry.flags === 0 &&
      /^(file|http):/.test(entry.sourceName));
    Services.console.reset();
    return errors.map((entry) => entry.message);
    """

    def __init__(self):
        program, driver_program = need("firefox-esr", "firefox"), need("geckodriver")
        from selenium import webdriver
        from selenium.webdriver.firefox.service import Service

        options = webdriver.FirefoxOptions()
        options.binary_location = program
        for flag in ("-headless", "--width=1500", "--height=1100"):
            options.add_argument(flag)
        options.set_preference("network.dns.disabled", True)
        options.set_preference("network.proxy.type", 0)
        options.set_preference("widget.gtk.overlay-scrollbars.enabled", True)
        # Preferences and the console are reached through the browser's own window.
        service = Service(
            driver_program, service_args=["--allow-system-access"], log_path=os.devnull
        )
        self.driver = webdriver.Firefox(service=service, options=options)

    def in_own_window(self, script, *arguments):
        with self.driver.context("chrome"):
            return self.driver.execute_script(script, *arguments)

    def prepare(self, scripts, dark, size):
        self.in_own_window(self.PREPARE, scripts, dark, size)

    def take_errors(self):
        return self.in_own_window(self.TAKE_ERRORS)
