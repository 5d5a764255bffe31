"""Tests the page of `sonodict review` in Chromium: `python browser.py BINARY [FOLDER]`.

It needs the package `selenium`, and `chromium` and `chromedriver` on the path. It leaves a picture of a wide
and of a narrow window in FOLDER.
"""

import csv
import os
import shutil
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

from selenium import webdriver
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.ui import WebDriverWait

BINARY, PICTURES = Path(sys.argv[1]).resolve(), [Path(name).resolve() for name in sys.argv[2:3]]
MARKUP = "<img src=x onerror=document.title='run'>"


def run(words):
    subprocess.run([BINARY, *words.split(), "--no-cache"], check=True, capture_output=True)


def column(file, name):
    with open(file, newline="") as rows:
        return [row.get(name, "") for row in csv.DictReader(rows)]


def element(name):
    return browser.find_element(By.ID, name)


def wait(condition):
    WebDriverWait(browser, 20, 0.05).until(lambda _: condition())


def press(keys, judged=None):
    """Waits for a hit to show, presses `keys`, and waits until so many are `judged`."""
    wait(lambda: browser.execute_script("return !frame.className && picture.naturalWidth > 0"))
    webdriver.ActionChains(browser).send_keys(keys).perform()
    wait(lambda: judged is None or element("progress").get_property("value") == judged)


@contextmanager
def review(file):
    with subprocess.Popen([BINARY, "review", file, "--no-open"], stdout=subprocess.PIPE, text=True) as server:
        try:
            browser.get(server.stdout.readline().strip())
            yield
        finally:
            server.kill()


def look(name, width, height):
    size = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", size)
    press(Keys.LEFT)
    press(Keys.RIGHT)
    press("e")
    wait(lambda: browser.execute_script("return example.naturalWidth > 0"))
    assert browser.execute_script("return document.documentElement.scrollWidth <= innerWidth")
    assert element("picture").size["width"] > 0.55 * width and element("undo").location["y"] < height
    for folder in PICTURES:
        browser.save_screenshot(folder / f"{name}.png")


def judge_hits():
    run("search sounds/bell archive --top 6 --csv hits.csv")
    with review("hits.csv"):
        wait(lambda: browser.execute_script("return sound.currentTime > 0"))
        for count, key in enumerate("rruw", 1):
            press(key, count)
        assert column("hits.csv", "verdict") == ["right", "right", "unsure", "wrong", "", ""]
        press("z", 3)
        press("z", 2)
        element("right").click()
        press("", 3)
        assert column("hits.csv", "verdict") == ["right", "right", "right", "", "", ""]
        look("wide", 1200, 680)
        look("narrow", 380, 760)

        rows = Path("hits.csv").read_text().splitlines()
        Path("hits.csv").write_text("\n".join([*rows[:4], rows[4] + "no", *rows[5:]]))
        press("r", 4)
        wait(lambda: "Not saved" in element("message").text)
        assert column("hits.csv", "verdict")[3] == "no"
        assert "--verdicts hits.csv" in element("command").text
    with review("hits.csv"):
        press("l" + MARKUP + Keys.ENTER, 5)
        press(Keys.LEFT)
        assert (
            column("hits.csv", "verdict")[4] == element("verdict").text == MARKUP
            and browser.title == "hits.csv"
        )


def name_a_group():
    run("discover archive --groups 4 --top 3 --csv groups.csv")
    with review("groups.csv"):
        press("w", 1)
        press("lbell" + Keys.ENTER, 3)
        assert column("groups.csv", "verdict")[:4] == ["wrong", "bell", "bell", ""]
        run(element("command").text.removeprefix("sonodict "))
    assert column("groups-round2.csv", "label")[0] == "bell"


options = webdriver.ChromeOptions()
options.add_argument("--headless=new")
options.add_argument("--autoplay-policy=no-user-gesture-required")
if os.geteuid() == 0:
    options.add_argument("--no-sandbox")
service = webdriver.ChromeService(shutil.which("chromedriver"))
with tempfile.TemporaryDirectory() as scratch, webdriver.Chrome(options, service) as browser:
    os.chdir(scratch)
    run("demo --write .")
    judge_hits()
    name_a_group()
    faults = [entry for entry in browser.get_log("browser") if "409" not in entry["message"]]
    assert not faults, faults
print("The page works.")
