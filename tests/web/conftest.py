import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright
from web_helpers import DESKTOP, QUICK, Client

from thirtyone.web.server.listening import Server

NAMES = ("chromium", "chromium-browser", "google-chrome")
FLAGS = "gpu quic background-networking component-update sync"
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    """For one module only: while Playwright runs, no other test could start an event loop."""
    program = os.getenv("CHROMIUM") or next(filter(None, map(shutil.which, NAMES)), None)
    if program is None:
        pytest.skip("install Chromium, or give its path in CHROMIUM")
    with sync_playwright() as playwright:
        flags = ["--no-first-run", *(f"--disable-{flag}" for flag in FLAGS.split())]
        yield playwright.chromium.launch(executable_path=program, args=flags)


@pytest.fixture
def visit(browser):
    """Opens an address on a device of its own. Any error in a page's console fails the test."""
    contexts, errors = [], []

    def open_page(address, size=DESKTOP, motion="reduce", refusals=False, script=""):
        def on_message(message):
            if message.type == "error" and not (refusals and "Failed to load" in message.text):
                errors.append(message.text)

        contexts.append(browser.new_context(**size, reduced_motion=motion))
        contexts[-1].on("console", on_message)
        contexts[-1].on("weberror", lambda failure: errors.append(failure.error))
        if script:
            contexts[-1].add_init_script(script)
        page = contexts[-1].new_page()
        page.goto(address)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert not errors


class StoppableServer(Server):
    def stop(self):
        self._uvicorn.should_exit = self._uvicorn.force_exit = True
        self._thread.join()


@pytest.fixture
def serve():
    """Starts a server on loopback, and returns the host's client. `.reports` is its terminal."""
    servers = []

    def start(agents=(), port=0, pace=QUICK, host="127.0.0.1", allowed=()):
        reports = []
        servers.append(server := StoppableServer(port, host, agents, reports.append, pace, allowed))
        server.start()
        client = Client(server.address)
        client.server, client.reports = server, reports
        return client

    yield start
    for server in servers:
        server.stop()
