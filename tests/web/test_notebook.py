import html

import nbformat
from helpers import ROOT
from nbclient import NotebookClient
from web_helpers import data_in


def test_the_example_notebook_ends_on_its_bots_worst_decision(tmp_path, monkeypatch):
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    monkeypatch.setenv("JUPYTER_DATA_DIR", str(tmp_path))  # So that the kernel is this Python.
    notebook = nbformat.read(ROOT / "examples" / "first_bot.ipynb", as_version=4)
    NotebookClient(notebook, startup_timeout=180).execute()
    words, shown = notebook.cells[-1].outputs[0].text, notebook.cells[-1].outputs[-1].data
    page = data_in(html.unescape(shown["text/html"]))
    assert "patient" in page["about"] and f"move {page['start']}" in words
