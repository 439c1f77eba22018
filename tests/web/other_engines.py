"""A game and its replay in Safari's engine and in Firefox. It is run by hand, on Linux:

    apt install webkit2gtk-driver firefox-esr xvfb xauth xdotool    # and geckodriver, on the PATH
    pip install selenium
    xvfb-run -s "-screen 0 1400x1000x24" pytest -n0 tests/web/other_engines.py

Pictures of the pages are left in pytest's temporary folder.
"""

import glob
import shutil
import subprocess
import time

import pytest
from PIL import Image, ImageStat
from selenium import webdriver
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.wait import WebDriverWait
from table_helpers import ALONE, data_folder, stacked  # noqa: F401
from web_helpers import played, saved

from thirtyone.env import DRAW, Rules
from thirtyone.env.record import load_record
from thirtyone.web import replay

pytestmark = pytest.mark.usefixtures("data_folder")

UPRIGHT, SIDEWAYS, LAPTOP = (450, 760), (850, 430), (1280, 800)
QUIET_FIREFOX = """app.update.auto app.normandy.enabled browser.region.update.enabled
    browser.safebrowsing.malware.enabled browser.safebrowsing.phishing.enabled
    datareporting.healthreport.uploadEnabled datareporting.policy.dataSubmissionEnabled
    dom.push.connection.enabled extensions.update.enabled media.gmp-manager.updateEnabled
    network.captive-portal-service.enabled network.connectivity-service.enabled
    toolkit.telemetry.enabled"""
LISTEN = """window.errors = [];
    addEventListener("error", (event) => errors.push(event.message));
    addEventListener("unhandledrejection", (event) => errors.push(`${event.reason}`));"""


def webkit():
    options = webdriver.WebKitGTKOptions()
    options.binary_location = glob.glob("/usr/lib/*/webkit2gtk-*/MiniBrowser")[0]
    options.add_argument("--automation")
    return webdriver.WebKitGTK(options, webdriver.WebKitGTKService(shutil.which("WebKitWebDriver")))


def firefox():
    options = webdriver.FirefoxOptions()
    options.binary_location = shutil.which("firefox-esr") or shutil.which("firefox")
    for setting in QUIET_FIREFOX.split():
        options.set_preference(setting, False)
    return webdriver.Firefox(options, webdriver.FirefoxService(shutil.which("geckodriver")))


def xdotool(*command):
    search = "search", "--onlyvisible", "--class", "MiniBrowser|firefox"
    subprocess.run(["xdotool", *search, *map(str, command)], check=True)


class Window:
    def __init__(self, driver, folder):
        self.driver, self._folder = driver, folder

    def value(self, expression):
        return self.driver.execute_script(f"return {expression}")

    def until(self, expression):
        return WebDriverWait(self.driver, 60, 0.1).until(lambda _: self.value(expression))

    def find(self, selector):
        return self.until(f"document.querySelector({selector!r})")

    def open(self, address):
        self.driver.get(address)
        self.driver.execute_script(LISTEN)

    def resize(self, size):
        """With no window manager, the drivers' own resizing never ends."""
        xdotool("windowsize", "%@", *size)
        self.until(f"Math.abs(innerWidth - {size[0]}) < 60")
        time.sleep(0.5)

    def photograph(self, name):
        self.driver.save_screenshot(path := self._folder / f"{name}.png")
        return Image.open(path).convert("L")

    def check(self):
        assert self.value("errors") == []
        assert self.value("document.documentElement.scrollWidth <= innerWidth")


@pytest.fixture(params=[webkit, firefox])
def window(request, tmp_path):
    with request.param() as driver:
        yield Window(driver, tmp_path)


def test_the_start_page_follows_a_phone_that_is_turned(serve, window):
    layout = "[...document.querySelectorAll('#fan, h1, .panel, select')].map((x) => x.offsetWidth)"
    address = serve(host=None).address
    window.open(address)
    for size in (UPRIGHT, SIDEWAYS, UPRIGHT):
        window.resize(size)
        turned, picture = window.value(layout), window.photograph(f"start-{size[0]}")
        for select in ("#seat-0", "#seat-1"):
            x, y = (window.find(select).location[axis] for axis in "xy")
            words = picture.crop((x + 8, y + 8, x + 60, y + 32))
            assert ImageStat.Stat(words).stddev[0] > 15, f"{select} is blank"
        window.check()
        window.open(address)
        window.until("finished.textContent.includes('Finish a game')")
        assert turned == window.value(layout)


def test_a_game(serve, window):
    path = saved(stacked("KH QH 2S", "KS QS 9D", seats=ALONE, rules=Rules(lives=1)))
    window.open(serve(host=None).resume().address)
    window.resize(UPRIGHT)
    stock = window.find(".stock button:enabled")
    ActionChains(window.driver, 0).click(stock).pause(0.15).click().perform()
    time.sleep(1)
    assert load_record(path).moves == (DRAW,)
    ActionChains(window.driver).send_keys("h").perform()
    window.find(".advised")
    for size in (SIDEWAYS, LAPTOP, UPRIGHT):
        window.resize(size)
        window.photograph(f"hint-{size[0]}")
        assert window.value("hint.getBoundingClientRect().bottom <= innerHeight")
    assert window.value("getComputedStyle(document.querySelector('.idle svg')).filter") == "none"
    while window.value("document.body.dataset.stage") != "over":
        before = window.value("JSON.stringify(document.body.dataset)")
        moves = "[data-key=k], [data-key=enter], [data-key='4']"
        window.find(f"main :is({moves}, .stock [data-key]):enabled")
        window.driver.find_elements("css selector", f":is({moves}, [data-key=d]):enabled")[
            -1
        ].click()
        window.until(f"JSON.stringify(document.body.dataset) !== {before!r}")
    window.photograph("over")
    window.check()
    assert load_record(path).replay().over


def test_a_replay_outlasts_a_held_arrow_key_and_many_quick_steps(window, tmp_path):
    record = played(4, Rules(lives=9), seed=2)
    replay(record).save(tmp_path / "game.html")
    window.open((tmp_path / "game.html").as_uri())
    window.resize(UPRIGHT)
    xdotool("windowfocus", "mousemove", 200, 300, "click", "--window", 0, 1)
    xdotool("keydown", "--window", 0, "Right")
    time.sleep(15)
    xdotool("keyup", "--window", 0, "Right")
    time.sleep(2)
    assert int(window.value("slider.value")) > 1
    ActionChains(window.driver).send_keys(Keys.HOME).perform()  # It may be near the end by now.
    # WebKit lets a page change its address only 100 times in 10 seconds.
    window.driver.execute_script("for (let step = 0; step < 120; step++) forward.click()")
    time.sleep(2)
    reached = window.value("slider.value")
    assert reached == "120"
    window.photograph("replay")
    window.check()
    window.driver.refresh()
    window.until("where.textContent")
    assert window.value("slider.value") == reached
    window.find("#play").click()
    window.until(f"slider.value > {reached} + 1")
