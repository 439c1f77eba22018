"""Photograph the replay and the live table for the manual. It needs `dev` and Chromium."""

import io
import os
import shutil
import tempfile
from dataclasses import replace
from pathlib import Path

from PIL import Image
from playwright.sync_api import Browser, Page, sync_playwright

from thirtyone.env import Rules
from thirtyone.env.record import Record, Seat, save_record
from thirtyone.table.history.folder import games_folder
from thirtyone.table.seating import named
from thirtyone.web import replay
from thirtyone.web.server.listening import Server
from thirtyone.web.watching import play_watched

IMAGES = Path(__file__).parents[1] / "images"
SEATS = Seat("Sam"), Seat("Ada", "net"), Seat("Bruno", "expert"), Seat("Cleo", "hard")
SEED, MISTAKE = 3, 2
PHONE_SEED = 57
FLAGS = ["--disable-background-networking", "--disable-component-update"]


def photograph(page: Page) -> Image.Image:
    page.wait_for_timeout(1000)
    return Image.open(io.BytesIO(page.screenshot())).convert("RGB")


def of_replay(browser: Browser, record: Record, folder: Path) -> Image.Image:
    replay(record, review=True).save(folder / "game.html")
    page = browser.new_page(viewport={"width": 1280, "height": 760}, device_scale_factor=1.25)
    page.goto((folder / "game.html").as_uri())
    for _ in range(MISTAKE):
        page.keyboard.press("m")
    return photograph(page)


def of_phone(browser: Browser) -> Image.Image:
    games_folder().mkdir()
    save_record(games_folder() / "game.json", Record.new(Rules(), SEATS[:3], PHONE_SEED))
    (server := Server(0)).start()
    size = {"width": 360, "height": 660}
    page = browser.new_page(viewport=size, device_scale_factor=1.5, is_mobile=True, has_touch=True)
    page.goto(server.address)
    page.tap("text=Resume")
    page.wait_for_selector(".stock button")
    shots = [photograph(page)]
    page.tap(".stock button")
    page.wait_for_selector(".new")
    page.tap("[data-key=h]")
    page.wait_for_selector(".advised")
    shots.append(photograph(page))
    nine = named([*SEATS, *[Seat("", "medium")] * 5])
    save_record(games_folder() / "nine.json", replace(Record.new(Rules(), nine, SEED), dealer=0))
    page.goto(server.address)
    page.tap(".games li:has-text('medium') button")
    page.wait_for_selector(".stock button")
    shots.append(photograph(page))
    width, height = shots[0].size
    strip = Image.new("RGB", (3 * width + 60, height), "#101815")
    for at, shot in enumerate(shots):
        strip.paste(shot, (at * (width + 30), 0))
    return strip


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        os.environ.update(THIRTYONE_DATA=folder, THIRTYONE_THINK_AHEAD="0")
        chromium = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=FLAGS)
        game = play_watched([seat.agent or "medium" for seat in SEATS], Rules(), SEED).record
        game = Record(game.rules, SEATS, game.dealer, game.seed, game.decks, game.moves)
        of_replay(chromium, game, Path(folder)).save(IMAGES / "replay.png", optimize=True)
        of_phone(chromium).save(IMAGES / "browser.png", optimize=True)
