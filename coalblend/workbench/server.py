"""Serving the workbench on the loopback address."""

import os
import socket
import threading
import webbrowser
from contextlib import suppress
from importlib.resources import files
from pathlib import Path

import uvicorn
from fastapi import FastAPI
from nicegui import app, ui

from coalblend.workbench.guard import SameComputerOnly
from coalblend.workbench.screen.layout import Workbench
from coalblend.workbench.state.session import Session, Workspace
from fuels.errors import Code, InputError


def serve(start: Path | None, port: int, browser: bool) -> None:
    workspace = Workspace.at(start)
    address = f"http://127.0.0.1:{port}"
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except OSError as error:
        cause = f"Port {port} cannot be used ({os.strerror(error.errno or 0)})."
        raise InputError(Code.UNAVAILABLE, cause, "Choose another with --port.") from None

    @ui.page("/", response_timeout=60)
    async def workbench(scenario: str | None = None, case: str | None = None, page: str | None = None) -> None:
        await Workbench(Session(workspace, scenario, case or None), page).tab.follow()

    app.add_static_file(local_file=str(files("plotly") / "package_data/plotly.min.js"), url_path="/plotly.js")
    app.on_shutdown(workspace.jobs.cancel)
    site = FastAPI(openapi_url=None)
    ui.run_with(site, title="coalblend", reconnect_timeout=60, show_welcome_message=False)
    print(f"The workbench is at {address}. Ctrl-C stops it.", flush=True)
    if browser:
        threading.Timer(0.5, webbrowser.open, [address]).start()
    with suppress(KeyboardInterrupt):
        uvicorn.Server(
            uvicorn.Config(SameComputerOnly(site, port), log_level="warning", timeout_graceful_shutdown=2)
        ).run([listener])
