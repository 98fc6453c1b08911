# SPDX-License-Identifier: BSD-3-Clause
# Copyright(c) 2026 The dpdk-pmu authors

"""Chromium, for the page's tests and its benchmark."""

import contextlib
import os
import shutil
import tempfile


@contextlib.contextmanager
def chromium():
    """Selenium's driver, or None if it or the browser is not installed."""
    programs = [shutil.which(name) for name in ("chromium", "chromedriver")]
    try:
        from selenium import webdriver
    except ImportError:
        programs.append(None)
    if None in programs:
        yield None
        return
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        options = webdriver.ChromeOptions()
        options.binary_location = programs[0]
        for argument in ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run",
                         "--disable-background-networking", "--disable-component-update",
                         "--disable-sync", f"--user-data-dir={profile}",
                         "--window-size=1200,900"] + ["--no-sandbox"] * (os.geteuid() == 0):
            options.add_argument(argument)
        with webdriver.Chrome(service=webdriver.chrome.service.Service(programs[1]),
                              options=options) as driver:
            driver.set_page_load_timeout(120)
            yield driver


class Browser:
    def __init__(self, driver):
        self.driver = driver

    def open(self, path, view="", scheme="light", width=1200, scripts=True):
        for command, options in {
                "setEmulatedMedia": {
                    "features": [{"name": "prefers-color-scheme", "value": scheme}]},
                "setDeviceMetricsOverride": {
                    "width": width, "height": 844, "deviceScaleFactor": 1, "mobile": False},
                "setScriptExecutionDisabled": {"value": not scripts}}.items():
            self.driver.execute_cdp_cmd(f"Emulation.{command}", options)
        self.driver.get("about:blank")
        self.driver.get(f"{path.as_uri()}#{view}")
        assert self.errors() == []

    def errors(self):
        return [entry["message"] for entry in self.driver.get_log("browser")]

    def each(self, selector, expression="e.textContent"):
        """An expression's value for each element e that matches."""
        return self.driver.execute_script(
            f"return [...document.querySelectorAll(arguments[0])].map(e => {expression})", selector)

    def text(self, selector):
        return " ".join(self.each(selector, "e.innerText"))

    def rows(self, table, *titles):
        """Each row's cells under these headings, or all of them."""
        headings = self.each(f"#{table} thead button")
        return [[row[headings.index(title)] for title in titles] or row
                for row in self.each(f"#{table} tbody tr", "[...e.cells].map(c => c.textContent)")]

    def boxes(self, selector):
        """Each shape's left, width and height, as shares of its chart."""
        return self.each(selector, """{
            const box = e.getBoundingClientRect();
            const all = e.closest('svg, .stacked, .flame').getBoundingClientRect();
            return [(box.x - all.x) / all.width, box.width / all.width, box.height / all.height]
        }""")

    def fits(self):
        return self.each("html", "e.scrollWidth <= e.clientWidth") == [True]

    def find(self, selector, text=""):
        """The first whose text has that, brought into sight."""
        return self.driver.execute_script("""
            const e = [...document.querySelectorAll(arguments[0])].find(
                e => e.textContent.includes(arguments[1]));
            e.scrollIntoView({block: 'center'});
            return e""", selector, text)

    def mouse(self, selector, *moves):
        """Each move is what the button does, and how far along the element it is."""
        box = self.driver.execute_script("return arguments[0].getBoundingClientRect()",
                                         self.find(selector))
        for kind, part in moves:
            self.driver.execute_cdp_cmd("Input.dispatchMouseEvent", {
                "type": f"mouse{kind}", "x": box["x"] + part * box["width"], "clickCount": 1,
                "y": box["y"] + box["height"] / 2, "button": "left" if len(moves) > 1 else "none"})

    def drag(self, selector, start, end):
        self.mouse(selector, ("Pressed", start), ("Moved", end), ("Released", end))

    def press(self, *keys):
        """Each is a letter, or names from Selenium's Keys, such as SHIFT+LEFT."""
        from selenium.webdriver import Keys
        for key in keys:
            self.driver.switch_to.active_element.send_keys(
                *([key] if len(key) == 1 else [getattr(Keys, name) for name in key.split("+")]))

    def view(self):
        return self.driver.execute_script(
            "return Object.fromEntries(new URLSearchParams(location.hash.slice(1)))")

    def range(self):
        return [float(self.view()[key]) for key in ("from", "to")]
