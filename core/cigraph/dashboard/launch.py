"""Start the dashboard's server, from a clone or from an installed package."""

import json
import os
import socket
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager
from pathlib import Path

import cigraph
from cigraph.errors import DataError

FILES_VARIABLE = "CIGRAPH_FILES"  # hands the files named at launch to the pages
LOCAL_HOSTS = ("localhost", "127.0.0.1")


def app_folder() -> Path:
    """Where app.py, its pages, its configuration and the samples are."""
    package = Path(cigraph.__file__).resolve().parent
    return package / "_app" if (package / "_app").is_dir() else package.parents[1]


def launch(
    files: Iterable[str | Path] = (), port: int | None = None, share: bool = False, open_browser: bool = True
) -> None:
    """Serve the dashboard until interrupted: to this machine alone or, with `share`, to the local network.

    It opens on `files`, which every visitor can see. Without a `port`, it takes the first free one from 8501.
    """
    paths = [Path(file).expanduser().resolve() for file in files]
    for path in paths:
        if not path.is_file():
            raise DataError(f"There is no file {path}. Check its name, or start without it and upload it.")
    if paths:  # a damaged saved analysis, or too much data, is better refused here than in the browser
        from cigraph.dashboard.sources import named_at_launch

        named_at_launch(paths)
    if port is not None:
        _check_free(port)
    os.environ[FILES_VARIABLE] = json.dumps(list(map(str, paths)))

    from streamlit import net_util
    from streamlit.web import cli

    hosts, flags = list(LOCAL_HOSTS), [f"--server.address={'0.0.0.0' if share else '127.0.0.1'}"]
    if share:
        address, name = net_util.get_internal_ip() or "127.0.0.1", socket.gethostname()
        hosts += [address, name, f"{name}.local"]
        flags.append(f"--browser.serverAddress={address}")  # the one to announce
    flags += [f"--server.allowedHosts={host}" for host in hosts]
    flags.append(f"--server.headless={not open_browser}")
    if port is not None:
        flags.append(f"--server.port={port}")
    # The rest of the private settings come from the config.toml beside app.py, whatever the working directory.
    cli.main(["run", str(app_folder() / "app.py"), *flags], standalone_mode=False)


@asynccontextmanager
async def announcing(_: object) -> AsyncIterator[None]:
    """The server's lifespan. It begins once the port is settled, by printing the address and opening it."""
    import streamlit as st
    from streamlit.cli_util import open_browser

    host = st.get_option("server.address")
    if host in (None, "0.0.0.0", "::") or st.get_option("browser.serverAddress") not in LOCAL_HOSTS:
        host = st.get_option("browser.serverAddress")
    address = f"http://{host}:{st.get_option('server.port')}"
    print(f"The dashboard is at {address}\nPress Ctrl-C to stop it.", flush=True)
    if not st.get_option("server.headless"):  # Streamlit does this for a plain script, but not for an App
        open_browser(address)
    yield


def _check_free(port: int) -> None:
    try:
        socket.create_server(("127.0.0.1", port)).close()
    except OSError:
        raise DataError(f"Port {port} is taken or not allowed. Choose another, or leave the port out.") from None
