import subprocess
import sys
import tomllib

import pytest

from cigraph.dashboard.launch import FILES_VARIABLE, announcing, app_folder, launch
from cigraph.errors import DataError
from tests.dashboard.driver import open_page, result_of, run_async


@pytest.fixture
def launched(monkeypatch):
    """The arguments that Streamlit would be started with. No server starts."""
    arguments = []
    monkeypatch.setenv(FILES_VARIABLE, "[]")
    monkeypatch.setattr("streamlit.web.cli.main", lambda given, **_: arguments.extend(given))
    monkeypatch.setattr("streamlit.net_util.get_internal_ip", lambda: "192.0.2.7")
    return arguments


def test_only_this_machine_is_served_by_default(launched):
    launch()
    assert launched[:2] == ["run", str(app_folder() / "app.py")]
    assert [flag for flag in launched if "ddress" in flag or "Hosts" in flag] == [
        "--server.address=127.0.0.1",
        "--server.allowedHosts=localhost",
        "--server.allowedHosts=127.0.0.1",
    ]


def test_plain_streamlit_run_is_private_too():
    config = tomllib.loads((app_folder() / ".streamlit" / "config.toml").read_text())
    assert config["server"]["address"] == "127.0.0.1"
    assert set(config["server"]["allowedHosts"]) == {"localhost", "127.0.0.1"}
    assert config["browser"]["gatherUsageStats"] is False
    assert config["client"]["showErrorDetails"] == "none"
    assert config["logger"]["hideWelcomeMessage"] is True  # and with it the promotional pop-up


def test_sharing_serves_the_local_network_under_this_machines_address(launched):
    launch(port=8777, share=True)
    wanted = (
        "server.address=0.0.0.0",
        "server.allowedHosts=192.0.2.7",
        "browser.serverAddress=192.0.2.7",
        "server.port=8777",
    )
    assert {f"--{flag}" for flag in wanted} <= set(launched)


@pytest.mark.parametrize(
    ("bound", "public", "headless", "host"),
    [("127.0.0.1", "localhost", False, "127.0.0.1"), ("0.0.0.0", "192.0.2.7", True, "192.0.2.7")],
)
def test_the_address_is_printed_and_opened(bound, public, headless, host, monkeypatch, capsys):
    async def start():
        async with announcing(None):
            pass

    opened = []
    options = {"server.address": bound, "browser.serverAddress": public, "server.headless": headless, "server.port": 81}
    monkeypatch.setattr("streamlit.get_option", options.get)
    monkeypatch.setattr("streamlit.cli_util.open_browser", opened.append)
    run_async(start())
    assert f"http://{host}:81" in capsys.readouterr().out
    assert opened == ([] if headless else [f"http://{host}:81"])


def test_it_opens_on_the_files_that_are_named(launched, tmp_path):
    path = tmp_path / "mine.csv"
    path.write_text("a,b\n" + "".join(f"{row * 7 % 11},{row * row % 13}\n" for row in range(60)))
    launch([path])
    assert result_of(open_page("data"), "Read").files == ("mine.csv",)


def test_a_missing_file_is_refused_before_anything_starts(launched, tmp_path):
    with pytest.raises(DataError, match="no file"):
        launch([tmp_path / "absent.csv"])
    assert not launched


def test_importing_it_loads_nothing_heavy():
    code = "import sys, cigraph.dashboard.launch; sys.exit(bool({'streamlit', 'pandas', 'plotly'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
