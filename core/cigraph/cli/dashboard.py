"""`cigraph dashboard`."""

import click


@click.command()
@click.argument("files", nargs=-1, type=click.Path(exists=True, dir_okay=False), metavar="[FILE]...")
@click.option("--port", type=click.IntRange(1, 65535), metavar="N", help="[default: 8501, or the next free one]")
@click.option("--share", is_flag=True, help="Serve everyone on the local network, such as a class. There is no login.")
@click.option("--no-browser", is_flag=True, help="Only print the address.")
def dashboard(files: tuple[str, ...], port: int | None, share: bool, no_browser: bool) -> None:
    """Open the dashboard, on a sample, on these files or on a saved analysis."""
    from cigraph.dashboard.launch import launch

    launch(files or (), port, share=share, open_browser=not no_browser)
