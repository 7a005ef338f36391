"""The page at /, put together from its own parts and the report's."""

import base64
import hashlib
from importlib.resources import files
from string import Template

from starlette.responses import HTMLResponse

from nmt.plots.report import DRAWING_SCRIPTS, asset

SCRIPTS = ["asking.js", "languages.js", "dropping.js", "typing.js", "live.js"]  # in order, as in the report


def live_page() -> HTMLResponse:
    script = "\n".join([*map(asset, DRAWING_SCRIPTS), *map(_own, SCRIPTS)])
    css = asset("report.css") + _own("live.css")
    page = Template(_own("live.html")).substitute(css=css, viewer=asset("viewer.html"), script=script)
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    policy = (
        f"default-src 'none'; script-src 'sha256-{digest}'; style-src 'unsafe-inline'; "
        "connect-src 'self'; img-src data:"
    )
    return HTMLResponse(page, headers={"Content-Security-Policy": policy, "Cache-Control": "no-cache"})


def _own(name: str) -> str:
    return files("nmt.server").joinpath("page", name).read_text(encoding="utf-8")
