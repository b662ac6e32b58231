"""What someone who adds a game is told when its row or its module is wrong."""

import pytest

import games
from games.catalogue import GAMES, Entry


@pytest.mark.parametrize(
    ("adapter", "cause"),
    [
        ("cav.Cave", "there is no games/cav.py"),
        ("cave.Cav", "that module has no class Cav"),
        ("Cave", "a row needs MODULE.CLASS"),
    ],
)
def test_a_mistyped_row_is_named(run, monkeypatch, adapter, cause):
    monkeypatch.setitem(GAMES, "mine", Entry(adapter))
    result = run("--game", "mine", script=["look"])
    assert result.status == 2
    assert f"games/catalogue.py names '{adapter}', but {cause}" in " ".join(result.err.split())


def test_a_library_that_an_adapter_lacks_is_named(run, monkeypatch, tmp_path):
    (tmp_path / "needy.py").write_text("import no_such_library")
    monkeypatch.setattr(games, "__path__", [*games.__path__, str(tmp_path)])
    monkeypatch.setitem(GAMES, "mine", Entry("needy.Needy"))
    result = run("--game", "mine", script=["look"])
    assert result.status == 2
    assert "no_such_library is missing. Install it." in result.err
