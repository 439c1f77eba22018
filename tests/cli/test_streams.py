"""Closed, broken and full streams, and Ctrl-C, never lose work or hide a failure."""

import io
import os
import subprocess
import sys

import pytest
from helpers import python
from rich.file_proxy import FileProxy

from thirtyone.cli import output

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs sh and /dev/full")

# A command that talks on both streams, and only then saves its work.
CHATTY = """
import pathlib, sys
from thirtyone.cli.app import app
from thirtyone.cli.main import main
from thirtyone.cli.output import progress_bar

@app.command()
def work(fail: str = ""):
    with progress_bar("Working") as report:
        for done in range(10):
            report(done + 1, 10)
            print("result" * 2000)
    pathlib.Path("saved").touch()
    if fail:
        raise {"slip": ValueError, "bug": KeyError}[fail]("it failed")

main()
"""


def redirected(redirection, *arguments):
    """`>&$GONE` leads to a pipe whose reader has left."""
    reader, gone = os.pipe()
    os.close(reader)
    line = f'exec "$@" {redirection}'.replace("&$GONE", "&0")
    try:
        command = ["sh", "-c", line, "sh", sys.executable, "-c", CHATTY, *arguments]
        return subprocess.run(command, stdin=gone, capture_output=True, text=True)
    finally:
        os.close(gone)


@pytest.mark.parametrize(
    "redirection", [">&$GONE 2>&1", "2>&$GONE", ">&-", "2>&-", "<&- >&- 2>&-", "2>/dev/full"]
)
def test_work_goes_on_and_the_status_is_its_own(tmp_path, redirection):
    done = redirected(redirection, "work")
    assert (done.returncode, (tmp_path / "saved").exists()) == (0, True)
    assert "Error" not in done.stderr and "Working" not in done.stdout
    for fail in ("slip", "bug"):
        failed = redirected(redirection, "work", "--fail", fail)
        assert failed.returncode == 1 and "it failed" not in failed.stdout


@pytest.mark.parametrize("arguments", ["work", "--version", "--help"])
def test_results_that_a_full_disk_refuses_are_a_failure(tmp_path, arguments):
    done = redirected(">/dev/full", arguments)
    assert (done.returncode, (tmp_path / "saved").exists()) == (1, arguments == "work")
    assert done.stderr.endswith("Error: the output could not be written: No space left on device\n")
    assert "Traceback" not in done.stderr


@pytest.mark.parametrize(
    "strike",
    [
        "press()",
        "try: press()\n        except KeyboardInterrupt: raise ImportError('as C modules do')",
        "type('Callback', (), {'__del__': lambda _: press()})(); "
        "[time.sleep(0.01) for _ in range(999)]",
    ],
)
def test_ctrl_c_during_start_up_is_quiet(strike):
    done = python(
        "-c",
        f"""
import signal, sys, time
signal.signal(signal.SIGINT, signal.default_int_handler)
press = lambda: signal.raise_signal(signal.SIGINT)
def on_import(event, details):
    if event == "import" and details[0] == "typer":
        {strike}
sys.addaudithook(on_import)
from thirtyone.cli.main import main
main()
""",
    )
    assert (done.returncode, done.stdout, done.stderr) == (130, "", "")


def test_the_notice_about_compiling_passes_a_progress_bar_but_not_a_full_screen(monkeypatch):
    with open(2, "w", closefd=False) as stderr:
        monkeypatch.setattr(sys, "stderr", FileProxy(output.console(), stderr))
        assert output._reaches_stderr()
    monkeypatch.setattr(sys, "stderr", io.StringIO())
    assert not output._reaches_stderr()
