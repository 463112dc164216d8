"""What every public function promises."""

import inspect
import os
import subprocess
import sys

import pytest

import cigraph
from tests.analysis.example import series
from tests.cli.driver import run
from tests.dashboard.driver import open_page, text_of

FUNCTIONS = [name for name in cigraph.__all__ if name.islower()]
WITH_PROGRESS = [name for name in FUNCTIONS if "progress" in inspect.signature(getattr(cigraph, name)).parameters]


def arguments_of(name):
    frame = series()
    special = {
        "fit_graph": lambda: (frame, 1),
        "refit_path": lambda: (cigraph.penalty_path(frame), cigraph.rank_graphs(frame)),
        "solve_multiperiod": lambda: (frame.cov(),),
        "rank_batch": lambda: ([frame],),
        "bootstrap_graph": lambda: (frame, 20),
        "build_portfolio": lambda: (frame.diff() / 100,),
    }
    return special.get(name, lambda: (frame,))()


@pytest.mark.parametrize("name", WITH_PROGRESS)
def test_progress_may_be_none(name):
    function, arguments = getattr(cigraph, name), arguments_of(name)
    assert function(*arguments, progress=None) is not None
    with pytest.raises(cigraph.DataError, match="progress cannot be True"):
        function(*arguments, progress=True)


def out_of_memory(*_, **__):
    raise MemoryError


@pytest.mark.parametrize("name", WITH_PROGRESS)
def test_running_out_of_memory_is_a_plain_error(name, monkeypatch):
    arguments = arguments_of(name)
    monkeypatch.setattr("cigraph.work.TICK", 0)  # so that even short work reports
    with pytest.raises(cigraph.DataError, match="not enough memory"):
        getattr(cigraph, name)(*arguments, progress=out_of_memory)


@pytest.mark.parametrize("where", ["cigraph.analysis.question.rank", "cigraph.model.space.GraphSpace.graph"])
def test_the_command_and_the_page_say_so_too(where, monkeypatch, tmp_path):
    frame = series().add_prefix(where[-4:])  # or the dashboard's cache would answer
    frame.to_csv(tmp_path / "a.csv")
    monkeypatch.setattr(where, out_of_memory)
    outcome = run("rank", tmp_path / "a.csv", "--report", tmp_path / "a.html")
    assert outcome.status == 2 and "not enough memory" in outcome.err
    assert "not enough memory" in text_of(open_page("graph", frame))


def test_loops_are_compiled_even_if_their_cache_is_unusable(tmp_path):
    code = "from cigraph.estimators.penalised.compiling import compiled\nprint(compiled(lambda x: x + 1)(1))"
    (tmp_path / "loop.py").write_text(code)
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}

    def printed(*arguments):
        return subprocess.run([sys.executable, *arguments], env=environment, capture_output=True, check=True).stdout

    assert printed("-c", code) == b"2\n"  # code without a file has nowhere to be cached
    printed(tmp_path / "loop.py")
    [index] = tmp_path.glob("cache/**/*.nbi")
    index.write_bytes(b"")
    assert printed(tmp_path / "loop.py") == b"2\n"
