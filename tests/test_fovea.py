"""Finding the player, and seeing the screen from there."""

import gymnasium
import numpy as np
import pytest
from ale_py import Action
from conftest import TINY, settings_for
from hypothesis import given
from hypothesis import strategies as st

import arcade_dqn
from arcade_dqn.app.mind import as_pictures
from arcade_dqn.envs.atari import game as atari_game
from arcade_dqn.envs.atari import scouting
from arcade_dqn.envs.atari.emulator import Cartridge
from arcade_dqn.envs.atari.fovea import CHANGE, SCENERY, Fovea
from arcade_dqn.envs.atari.scene import Scene
from arcade_dqn.envs.atari.scouting import scout
from arcade_dqn.envs.registry import find_game, game_of
from arcade_dqn.errors import ArcadeError
from arcade_dqn.runs.model_file import read_card
from arcade_dqn.runs.run_folder import RunFolder
from arcade_dqn.settings.environment import GameId

GREEN, RED = (0, 200, 0), (200, 0, 0)
SEA = Scene(np.full((210, 160, 3), 40, np.uint8), GREEN, np.ones((210, 160), bool), (100, 80))
FOVEA = Fovea(28, SEA)


def seen(*screens, fovea=FOVEA):
    """The frame for the last of these steps."""
    afterimage = None
    for screen in screens:
        frame, afterimage = fovea(screen, None, afterimage)
    return frame.astype(int)


def sea_with(*things, sea=SEA.scenery):
    screen = sea.copy()
    for colour, row, column in things:
        screen[row : row + 6, column : column + 4] = colour
    return screen


@given(st.integers(10, 85), st.integers(20, 130), st.integers(-10, 10), st.integers(-20, 20))
def test_a_neighbour_looks_the_same_wherever_the_player_is(half_row, column, half_down, across):
    def beside(row, column):
        return seen(sea_with((RED, row + 2 * half_down, column + across), (GREEN, row, column)))[:SCENERY]

    assert abs(beside(2 * half_row, column) - beside(100, 80)).max() <= 1


def test_colours_of_one_brightness_differ_and_the_scenery_tells_the_place():
    red, blue = (seen(sea_with((GREEN, 100, 80), (c, 100, 100))) for c in ((140, 40, 40), (40, 40, 190)))
    assert abs(red[0] - blue[0]).max() <= 1 and (red[1] - blue[1]).max() > 50
    change, shown = as_pictures(red[None].astype(np.int8)).astype(int)
    assert shown[14, 14].argmax() == 1 and (shown[14, 18:, 0] - shown[14, 18:, 1]).max() > 100
    assert (change == 128).all()
    at_left = seen(sea_with((GREEN, 100, 0)))[SCENERY, 14]
    assert not at_left[:11].any() and at_left[16:].all()


@given(st.integers(40, 120))
def test_a_ball_is_seen_to_move_as_it_does_on_the_screen_however_the_player_moves(came_from):
    def above_the_player(ball_from):
        before = sea_with((GREEN, 150, came_from), (RED, 100, ball_from))
        return seen(before, sea_with((GREEN, 150, 80), (RED, 100, 80)))[CHANGE, :10].sum(0)

    assert not above_the_player(80).any()
    assert above_the_player(72).argmin() < above_the_player(72).argmax() < above_the_player(88).argmin()


def test_a_level_in_other_colours_looks_like_the_first():
    def level(wall, floor, trodden):
        empty = np.full_like(SEA.scenery, wall)
        empty[120:] = floor
        return empty, sea_with((GREEN, 100, 80), (trodden, 130, 90), sea=empty)

    blue, yellow = (0, 0, 200), (200, 200, 0)
    first, second = level(40, blue, yellow), level(90, yellow, blue)
    fovea = Fovea(28, SEA._replace(scenery=first[0]))
    at_first, later = seen(*first, fovea=fovea), seen(*first, *second, fovea=fovea)
    assert at_first[:CHANGE, 18:].any() and (at_first[:CHANGE, 18:] == later[:CHANGE, 18:]).all()
    # Changed bit by bit, the floor is the player's work, and stays in sight.
    painted = [first[0].copy() for _ in range(9)]
    for n, screen in enumerate(painted):
        screen[120 : 130 + 10 * n] = yellow
    assert seen(*painted, fovea=fovea)[0, 22, 14] > 100


def test_a_flickering_player_is_followed():
    frame, _ = FOVEA(SEA.scenery, sea_with((GREEN, 100, 20)), None)
    assert frame[:CHANGE, 13:15, 13:15].any() and not seen(SEA.scenery)[:SCENERY].any()


@pytest.mark.parametrize("cells", [8, 27, 64])
def test_with_no_player_all_of_the_screen_is_seen(cells):
    fovea = Fovea(cells, SEA._replace(range=~SEA.range, home=(105, 80)))
    for row, column in ((0, 0), (204, 156), (104, 78)):
        frame = seen(sea_with((RED, row, column)), fovea=fovea)
        brightest = np.unravel_index(frame[1].argmax(), (cells, cells))
        assert np.array(brightest) / cells == pytest.approx((row / 210, column / 160), abs=0.15)


def test_a_game_that_the_joystick_does_not_move_has_no_player(monkeypatch):
    hold = scouting._hold
    monkeypatch.setattr(scouting, "_hold", lambda ale, key, frames: hold(ale, Action.NOOP, frames))
    monkeypatch.setattr(scouting, "TRIALS", 20)
    assert not scout.__wrapped__(Cartridge("freeway")).has_player


# Each has its player's colour elsewhere too: a score, a ball and bricks, or another chicken.
@pytest.mark.parametrize(
    ("rom", "axis", "cell"), [("seaquest", 1, 70), ("breakout", 1, 72), ("freeway", 0, 14)]
)
def test_the_player_is_found_where_the_cartridge_has_it(rom, axis, cell):
    scene, ale, rng = scout(Cartridge(rom)), Cartridge(rom).start(), np.random.default_rng(7)
    keys, pairs = ale.getMinimalActionSet(), []
    for _ in range(150):
        key = Action.UP if rom == "freeway" else keys[rng.integers(len(keys))]
        for _ in range(10):
            ale.reset_game() if ale.game_over() else ale.act(key)
        if place := scene.player(ale.getScreenRGB()):
            pairs.append((place[axis], int(ale.getRAM()[cell])))
    found, true = np.transpose(pairs)
    errors = found + true if rom == "freeway" else found - true  # its cell counts upward
    assert len(pairs) > 100 and np.ptp(found) > 50 and np.mean(abs(errors - np.median(errors)) < 8) > 0.9


def test_the_car_is_the_player_though_the_road_moves_with_the_joystick_too():
    assert scout(Cartridge("enduro")).home[0] in range(140, 155)


@pytest.mark.parametrize("text", ["", "?", SEA.as_text()[:40], SEA._replace(home=(0, 200)).as_text()])
def test_a_damaged_scene_is_named(text):
    with pytest.raises(ArcadeError, match="scene"):
        Scene.from_text(text)


def test_its_agent_shows_what_it_sees_and_needs_colour(tmp_path):
    run = arcade_dqn.train(env="seaquest", steps=50, out=tmp_path / "run", **TINY)
    stock = gymnasium.make("ALE/Seaquest-v5")
    agent = arcade_dqn.load_agent(run, env=stock)
    agent.act(stock.reset(seed=0)[0])
    heat = agent.saliency()
    assert heat.shape == (210, 160) and heat.max() == 1
    assert as_pictures(agent.history.frames[0]).shape == (2, 28, 28, 3)
    with pytest.raises(ArcadeError, match="obs_type='rgb'"):
        arcade_dqn.load_agent(run, env=gymnasium.make("ALE/Seaquest-v5", obs_type="grayscale"))


def test_a_network_keeps_its_scene_when_it_goes_on(tmp_path, monkeypatch):
    first = arcade_dqn.train(env="seaquest", steps=200, out=tmp_path / "first", **TINY)
    scene = read_card(RunFolder(first).last).view.scene
    monkeypatch.setattr(atari_game, "scout", lambda cartridge: SEA)
    arcade_dqn.train(resume=first, steps=300)
    second = arcade_dqn.train(start_from=first, steps=50, out=tmp_path / "second", **TINY)
    for each in map(RunFolder, (first, second)):
        assert read_card(each.last).view.scene == scene and "scene =" not in each.config.read_text()


@pytest.mark.parametrize(("name", "colour"), [("pong", (92, 186, 92)), ("boxing", (214, 214, 214))])
def test_from_the_other_seat_it_follows_its_own_player(name, colour):
    game = game_of(GameId(**find_game(name)))
    live, scene = game.live(two_seats=True), scout(game.cartridge)
    live.reset(np.random.default_rng(0))
    left, right = (scene.player(live.observe(side, ram=False)) for side in ("left", "right"))
    assert scene.colour == colour and abs(left[1] - right[1]) < 8


@pytest.mark.parametrize(
    "flags", [{"height": 84}, {"shrink": "area"}, {"crop_top": 30}, {"league_scripted": 0.5}]
)
def test_asking_for_the_whole_screen_turns_the_fovea_off(flags):
    asked = {"preset": "atari", "env": "boxing"}
    usual, whole = settings_for(asked).view, settings_for(asked | flags).view
    assert (usual.fovea, usual.stack, whole.fovea, whole.stack) == (28, 1, 0, 2)
    if "shrink" not in flags:
        with pytest.raises(ArcadeError, match="fovea"):
            settings_for(asked | flags | {"fovea": 20})


@pytest.mark.parametrize(
    "flags",
    [{"fovea": 0}, {"motion": False}, {"observation": "ram"}, {"env": "CartPole-v1", "return_ends": "game"}],
)
def test_without_a_plane_for_change_two_frames_show_the_motion(flags):
    asked = {"preset": "atari"} | flags
    assert settings_for(asked).view.stack == 2 and settings_for(asked | {"stack": 1}).view.stack == 1
