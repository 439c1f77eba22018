"""One HTML file from a page's markup, styles, scripts and data, with nothing left to fetch."""

import functools
import html
import json
import re
from pathlib import Path

_STATIC = Path(__file__).resolve().with_name("static")
_IMPORT = re.compile(r'^@?import [^";]*"(.+?)";\n', re.MULTILINE)
_ICON = (
    "data:image/svg+xml,%3Csvg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 16 16'%3E"
    "%3Cpath fill='%23c8161f' d='M8 0l6 8-6 8-6-8z'/%3E%3C/svg%3E"
)


def page(name: str, title: str, data: object = None) -> str:
    """The page whose files are `static/NAME.html`, `.css` and `.js`."""
    markup, styles, script = _parts(name)
    # With no "<" in it, nothing in the data can close its element.
    encoded = json.dumps(data, separators=(",", ":")).replace("<", "\\u003c")
    return f"""<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{html.escape(title)}</title>
<link rel="icon" href="{_ICON}">
<style>{styles}</style>
</head>
<body>
<noscript>This page needs JavaScript to draw the table.</noscript>
{markup}
<script type="application/json" id="data">{encoded}</script>
<script type="module">{script}</script>
</body>
</html>
"""


@functools.cache
def _parts(name: str) -> tuple[str, str, str]:
    markup = (_STATIC / f"{name}.html").read_text("utf-8")
    return markup, _joined(_STATIC / f"{name}.css", set()), _joined(_STATIC / f"{name}.js", set())


def _joined(path: Path, done: set[Path]) -> str:
    """The file, with each import replaced once by what it names. The modules share one scope."""
    if path in done:
        return ""
    done.add(path)
    text = path.read_text("utf-8")
    return _IMPORT.sub(lambda found: _joined((path.parent / found[1]).resolve(), done), text)
