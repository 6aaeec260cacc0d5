"""Opens the page of mmopt-report in headless Chromium."""
import base64
import os
import shutil
import time

import pytest


@pytest.fixture(scope="module")
def browser():
    webdriver = pytest.importorskip("selenium.webdriver")
    chromium, driver = shutil.which("chromium"), shutil.which("chromedriver")
    if not chromium or not driver:
        pytest.skip("needs chromium and chromedriver")
    options = webdriver.ChromeOptions()
    options.binary_location = chromium
    for flag in ("headless", "disable-gpu", "disable-quic", "no-first-run", "disable-sync",
                 "disable-background-networking", "disable-component-update",
                 *["no-sandbox"] * (os.geteuid() == 0)):
        options.add_argument(f"--{flag}")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    service = webdriver.chrome.service.Service(driver)
    with webdriver.Chrome(service=service, options=options) as chrome:
        yield chrome


def report(programs, *arguments, **options):
    return programs.call([programs.mmopt.with_name("mmopt-report"), *arguments], **options)


def resize(browser, width, height):
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", {
        "width": width, "height": height, "deviceScaleFactor": 1, "mobile": False})


def open_page(browser, programs, archive, *options):
    assert report(programs, archive, "-o", "page.html", *options).stderr == "Wrote page.html.\n"
    resize(browser, 1280, 720)
    browser.get((programs.folder / "page.html").as_uri())
    assert browser.get_log("browser") == []
    assert browser.execute_script(
        "return [...document.images].every(i => i.naturalWidth && i.src.startsWith('data:'))")


def find(browser, selector):
    return browser.find_elements("css selector", selector)


def shown(browser, selector):
    return browser.execute_script(
        "return [...document.querySelectorAll(arguments[0])].filter(e => e.checkVisibility())"
        ".map(e => e.innerText.trim())", selector)


def click(browser, selector):
    each = next(each for each in find(browser, selector) if each.is_displayed())
    browser.execute_script("arguments[0].scrollIntoView({block: 'center'})", each)
    each.click()


def on_screen(browser, selector):
    """How many of these are wholly in the window."""
    return browser.execute_script("""
        return [...document.querySelectorAll(arguments[0])].map(e => e.getBoundingClientRect())
            .filter(box => box.width && box.top >= 0 && box.left >= 0
                           && box.bottom <= innerHeight && box.right <= innerWidth).length""",
                                  selector)


def downloaded(browser, programs, button, name):
    browser.execute_cdp_cmd("Browser.setDownloadBehavior",
                            {"behavior": "allow", "downloadPath": str(programs.folder)})
    click(browser, button)
    path, deadline = programs.folder / name, time.monotonic() + 30
    while not (path.exists() and path.stat().st_size) and time.monotonic() < deadline:
        time.sleep(0.05)
    return path.read_text()


def copied(browser):
    browser.execute_cdp_cmd("Browser.grantPermissions",
                            {"permissions": ["clipboardReadWrite", "clipboardSanitizedWrite"]})
    click(browser, "#copy")
    return browser.execute_async_script("navigator.clipboard.readText().then(arguments[0])")


def printed(browser, programs):
    """The text on paper."""
    if not shutil.which("pdftotext"):
        pytest.skip("needs pdftotext")
    (programs.folder / "page.pdf").write_bytes(base64.b64decode(browser.print_page()))
    return programs.call(["pdftotext", "-layout", "page.pdf", "-"]).stdout


def pixel_colours(browser, title, places):
    """The colours of a chart at these shares of its width and height."""
    return browser.execute_script("""
        const image = document.querySelector(`img[alt="${arguments[0]}"]`);
        const pen = new OffscreenCanvas(1000, 400).getContext("2d", {willReadFrequently: true});
        pen.drawImage(image, 0, 0, 1000, 400);
        return arguments[1].map(([x, y]) => [...pen.getImageData(1000 * x, 400 * y, 1, 1).data]);
        """, title, places)
