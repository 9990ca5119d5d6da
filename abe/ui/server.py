"""Serves the form on loopback, to this machine's own browser and to no other site."""

import asyncio
import re
import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from importlib.resources import files
from pathlib import Path

import uvicorn
from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.middleware.base import BaseHTTPMiddleware, RequestResponseEndpoint
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, PlainTextResponse, RedirectResponse, Response
from starlette.routing import Route

from abe.config.problems import Problem, SettingsError
from abe.config.settings import Settings
from abe.model.errors import CannotRun, UsageError
from abe.report.index import render_alone
from abe.report.reading import find_report
from abe.report.snapshot import POLICY
from abe.ui import export, form, reaching
from abe.ui.job import Job

_ASSETS = {
    "/": ("abe.ui", "static/form.html", "text/html"),
    "/form.js": ("abe.ui", "static/form.js", "text/javascript"),
    "/fields.js": ("abe.ui", "static/fields.js", "text/javascript"),
    "/form.css": ("abe.ui", "static/form.css", "text/css"),
    "/base.css": ("abe.report", "templates/base.css", "text/css"),
    "/grid.css": ("abe.report", "templates/grid.css", "text/css"),
    "/grid.js": ("abe.report", "templates/grid.js", "text/javascript"),
    "/copy.js": ("abe.report", "templates/copy.js", "text/javascript"),
}
_RESULT = re.compile(
    r"index\.html|login-failed\.png|cells/\w+\.webp|anom_[0-9a-f]{8}/\w+\.(png|md|json|py|spec\.ts|html)"
)
_KINDS = {".html": "text/html", ".png": "image/png", ".webp": "image/webp"}
_GONE = "There are no such results, or a new run is replacing them."
_LONGEST_FORM = 200_000


async def _only_this_machine(request: Request, answer: RequestResponseEndpoint) -> Response:
    """A foreign `Host` is DNS rebinding; a foreign `Origin` is another site's page."""
    host = request.headers.get("host", "")
    is_local = re.fullmatch(r"(localhost|127\.0\.0\.1)(:\d+)?", host)
    if not is_local or request.headers.get("origin", f"http://{host}") != f"http://{host}":
        return PlainTextResponse("This form answers only its own page on localhost.", 403)
    if request.method == "POST" and not request.headers.get("content-type", "").startswith("application/json"):
        return PlainTextResponse("Send JSON.", 415)
    response = await answer(request)
    response.headers.update(
        {"X-Content-Type-Options": "nosniff", "X-Frame-Options": "DENY", "Cache-Control": "no-store"}
    )
    return response


async def _asset(request: Request) -> Response:
    package, name, kind = _ASSETS[request.url.path]
    policy = {"Content-Security-Policy": "default-src 'self'; img-src data:"}
    return Response((files(package) / name).read_bytes(), media_type=kind, headers=policy)


async def _settings(request: Request) -> Settings:
    if len(await request.body()) > _LONGEST_FORM:
        raise SettingsError([Problem((), "The form holds too much text; shorten the lists")])
    try:
        return form.read(await request.json())
    except (ValueError, RecursionError):
        raise SettingsError([Problem((), "The form was not sent as JSON")]) from None


async def _refuse(_: Request, error: Exception) -> Response:
    assert isinstance(error, SettingsError)
    errors = [{"field": ".".join(map(str, each.path)), "message": form.in_words(each)} for each in error.problems]
    return JSONResponse({"errors": errors}, 422)


async def _export(request: Request) -> Response:
    settings = await _settings(request)
    texts = {"yaml": export.as_yaml(settings), "step": export.as_workflow_step(settings)}
    return JSONResponse({**texts, "variables": export.variables(settings)})


class _Runs:
    def __init__(self, out: Path) -> None:
        self._out = out
        self._job: Job | None = None

    async def status(self, _: Request) -> Response:
        job, results = self._job, None
        if job and job.wrote_results:
            results = "own"
        elif not (job and job.running) and (self._out / "reports" / "index.html").is_file():
            results = "earlier"
        return JSONResponse({"run": job and job.status, "results": results})

    async def grid(self, _: Request) -> Response:
        return HTMLResponse(await self._job.grid() if self._job else "")

    async def start(self, request: Request) -> Response:
        settings = await _settings(request)
        if trouble := await reaching.trouble_with(settings.url):
            return JSONResponse({"errors": [{"field": "url", "message": trouble}]}, 422)
        if self._job and self._job.running:
            return JSONResponse({"errors": [{"field": "", "message": "A run is going on. Stop it first."}]}, 409)
        self._job = Job(settings, self._out)
        return await self.status(request)

    async def stop(self, request: Request) -> Response:
        if self._job:
            await self._job.stop()
        return await self.status(request)

    async def result(self, request: Request) -> Response:
        name = request.path_params["name"]
        with suppress(OSError):
            if _RESULT.fullmatch(name):
                path = self._out / "reports" / name
                # A captured page gets no scripts, and not the form's origin, whatever the file says.
                headers = {"Content-Security-Policy": f"sandbox; {POLICY}"} if path.name == "dom.html" else {}
                return Response(path.read_bytes(), media_type=_KINDS.get(path.suffix, "text/plain"), headers=headers)
        return PlainTextResponse(_GONE, 404)

    async def finding(self, request: Request) -> Response:
        """A page for one finding, while the run has none for all."""
        wanted, folder = f"anom_{request.path_params['number']}", self._out / "reports"
        if not (self._job and self._job.running):
            return RedirectResponse(f"/results/index.html#{wanted}")
        with suppress(UsageError):
            return HTMLResponse(await asyncio.to_thread(lambda: render_alone(find_report(folder, wanted), folder)))
        return PlainTextResponse(_GONE, 404)

    @asynccontextmanager
    async def lifespan(self, _: Starlette) -> AsyncIterator[None]:
        yield
        if self._job:
            await self._job.stop()


def build_app(out: Path) -> Starlette:
    runs = _Runs(out)
    return Starlette(
        routes=[
            *(Route(path, _asset) for path in _ASSETS),
            Route("/api/status", runs.status),
            Route("/api/grid", runs.grid),
            Route("/api/start", runs.start, methods=["POST"]),
            Route("/api/stop", runs.stop, methods=["POST"]),
            Route("/api/export", _export, methods=["POST"]),
            Route("/results/anom_{number}.html", runs.finding),
            Route("/results/{name:path}", runs.result),
        ],
        middleware=[Middleware(BaseHTTPMiddleware, dispatch=_only_this_machine)],
        exception_handlers={SettingsError: _refuse},
        lifespan=runs.lifespan,
    )


def serve(port: int, out: Path) -> int:
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except OSError as error:
        raise CannotRun(f"Cannot listen on port {port} ({error.strerror}). Choose another with --port.") from None
    print(f"The form is at http://localhost:{listener.getsockname()[1]}. Stop it with Ctrl-C.", flush=True)
    uvicorn.Server(uvicorn.Config(build_app(out), log_level="error", loop="asyncio")).run([listener])
    return 0
