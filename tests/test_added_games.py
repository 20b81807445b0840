"""Games from a user's own file. Each command is a process of its own, as it would be for the user."""

import json
import shutil
import subprocess

import gymnasium
import numpy as np
import pytest
from conftest import CORRIDOR
from gymnasium.spaces import Box, Dict, Discrete, Sequence

from arcade_dqn.envs.gym.preprocessing import Numbers, Picture, looks_like_a_screen, picture_in
from arcade_dqn.errors import ArcadeError
from arcade_dqn.settings.environment import View

SHORT = ["--headless", "--steps", 4000, "--gamma", 0.8]


@pytest.fixture
def command(spawn, tmp_path):
    def run(*arguments, folder=tmp_path):
        process = spawn(*arguments, cwd=folder, stdout=subprocess.PIPE)
        return *process.communicate(), process.returncode

    return run


def test_a_game_in_a_file_is_learned_and_then_known_everywhere(command, tmp_path, home):
    (tmp_path / "corridor.py").write_text(CORRIDOR)
    _, said, code = command("train", "--env", "corridor:corridor", "--workers", 1, "--out", "run", *SHORT)
    assert code == 0 and "doesn't see: diary" in said, said
    run = tmp_path / "run"
    assert json.loads(command("eval", run, "--json", folder=home)[0])["mean"] == 1
    assert command("record", run, "--out", "clip.gif", folder=home)[2] == 0
    assert command("train", "--headless", "--resume", run, "--steps", 4100, folder=home)[2] == 0


def test_no_model_run_or_settings_file_makes_a_module_run(command, tmp_path, home):
    (tmp_path / "corridor.py").write_text(CORRIDOR)
    command("train", "--headless", "--env", "corridor.py:Corridor-v0", "--steps", 50, "--out", "run")
    shutil.rmtree(home / "data")  # as on another person's machine
    config = tmp_path / "run/config.toml"
    config.write_text(config.read_text().replace('"Corridor-v0"', '"corridor:Corridor-v0"'))
    for arguments in (
        "eval run",
        "train --headless --resume run --steps 100",
        "train --headless --start-from run",
        "train --headless --config run/config.toml",
    ):
        _, said, code = command(*arguments.split())
        assert code == 2 and "add-games" in said and "Welcome" not in said, said
    assert command("add-games", "corridor")[0] == "Corridor-v0\n"
    assert command("eval", "run", "--episodes", 1)[2] == 0


@pytest.mark.parametrize("name", ["mazes.corridor", "mazes/", "./mazes/corridor.py"])
def test_a_package_in_a_folder_is_found_as_people_type_it(command, tmp_path, name):
    (tmp_path / "mazes").mkdir()
    (tmp_path / "mazes/__init__.py").write_text("from . import corridor")
    (tmp_path / "mazes/corridor.py").write_text(CORRIDOR)
    assert command("add-games", name)[0] == "Corridor-v0\n"


@pytest.mark.parametrize(
    ("file", "source", "env", "cause"),
    [
        ("game.py", "", "gmae:Corridor-v0", "No module named 'gmae'"),
        ("game.py", "", "gmae.py:Corridor-v0", "No such file"),
        ("game.py", "def (", "game:Corridor-v0", "game.py, line 1"),
        ("game.py", CORRIDOR, "game:Coridor-v0", "Did you mean 'Corridor-v0'"),
        ("random.py", CORRIDOR, "random:Corridor-v0", "another module named random"),
        ("game.py", CORRIDOR.replace("Corridor-v0", "CartPole-v1"), "game:CartPole-v1", "another game's id"),
        ("game.py", CORRIDOR.replace("= render_mode", "= 1 / 0"), "game:Corridor-v0", "division by zero"),
    ],
    ids=["module", "file", "syntax", "id", "library's name", "game's id", "bug"],
)
def test_a_game_that_cannot_be_added_is_refused_with_its_cause(command, tmp_path, file, source, env, cause):
    (tmp_path / file).write_text(source)
    _, said, code = command("train", "--headless", "--env", env)
    assert code == 2 and cause in said.splitlines()[-1] and "Traceback" not in said, said


def test_a_dictionary_is_seen_in_its_own_order_without_what_has_no_fixed_size():
    space = Dict([("z", Discrete(3)), ("list", Sequence(Discrete(2))), ("a", Box(0, 9, (1,)))])
    see = Numbers(space)
    assert see({"z": 1, "list": (0, 1), "a": [7]}).tolist() == [0, 1, 0, 7] and see.unseen == ["list"]
    with pytest.raises(ArcadeError, match="fixed count"):
        Numbers(Dict(words=gymnasium.Space()))


def test_a_screen_is_seen_the_same_however_it_is_wrapped():
    view, screen = View(picture=True, height=8, width=8), Box(0, 255, (24, 16, 3), np.uint8, seed=0)
    picture, board = screen.sample(), Box(0, 9, (40, 40), np.uint8)
    colours_first, among_others = Box(0, 255, (3, 24, 16), np.uint8), Dict(board=board, screen=screen)
    seen = Picture(screen, view)(picture)
    assert (Picture(colours_first, view)(picture.transpose(2, 0, 1)) == seen).all()
    assert (Picture(among_others, view)({"board": board.sample(), "screen": picture}) == seen).all()
    assert all(map(looks_like_a_screen, (screen, colours_first, picture_in(among_others)[1])))
    assert not looks_like_a_screen(board) and not looks_like_a_screen(picture_in(Dict(board=board))[1])
