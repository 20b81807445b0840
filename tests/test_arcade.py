"""The shelf, each game's page, and playing for the score."""

import json
from contextlib import closing

import av
import numpy as np
import pygame
import pytest
from ale_py import Action
from conftest import CORRIDOR, TINY

import arcade_dqn
from arcade_dqn import paths
from arcade_dqn.app import covers
from arcade_dqn.app.chart import within_reach
from arcade_dqn.app.scenes.high_score import AloneScene, RaceScene
from arcade_dqn.app.scenes.loading import challenge, start_alone, start_watching
from arcade_dqn.app.scenes.training import TrainingScene
from arcade_dqn.app.start import open_play
from arcade_dqn.app.window import Window
from arcade_dqn.envs.atari.live import joystick
from arcade_dqn.envs.atari.scouting import scout
from arcade_dqn.envs.live import Controls
from arcade_dqn.envs.registry import game_named
from arcade_dqn.envs.shelf import shelf
from arcade_dqn.play.match import Match, Seat
from arcade_dqn.runs import library
from arcade_dqn.runs.run_folder import RunFolder


@pytest.mark.parametrize(
    ("typed", "env"),
    [
        ("Space Invaders", "ALE/SpaceInvaders-v5"),
        ("ms-pacman", "ALE/MsPacman-v5"),
        ("Ms. Pac-Man", "ALE/MsPacman-v5"),
        (" Q*bert", "ALE/Qbert-v5"),
        ("KUNG FU_master", "ALE/KungFuMaster-v5"),
        ("cart pole", "CartPole-v1"),
        ("Frozen lake", "FrozenLake-v1"),
    ],
)
def test_names_are_understood_as_people_type_them(typed, env):
    assert game_named(typed).id.env == env


def test_every_game_on_the_shelf_has_a_picture_and_is_found_by_its_title(cli):
    games, listing = shelf(), cli("games")[1].splitlines()
    assert sum(game.id.env.startswith("ALE/") for game in games) == 104 and len(listing) == len(games) + 1
    for game in games:
        assert (paths.bundled("assets") / "covers" / f"{game.name}.png").is_file()
        assert game_named(game.title).id == game.id
    assert listing[2].split()[:6] == ["Breakout", "ALE/Breakout-v5", "breakout", "1.7", "30.5", "93.9"]


def test_a_game_stands_for_its_bundled_model(refused):
    assert (
        library.find_model("ALE/Breakout-v5")
        == library.find_model("Break Out")
        == library.bundled_model("breakout")
    )
    assert "Zaxxon has no bundled model" in refused("watch", "zaxxon")
    assert "Unknown model" in refused("watch", "./breakout")


def test_a_game_with_no_model_is_played_alone(monkeypatch):
    opened = []
    monkeypatch.setattr(Window, "run", lambda window: (opened.append(window.scenes[-1]), window.shut_down()))
    open_play("Air Raid", None)
    assert type(opened[0]) is AloneScene and opened[0].match.game.name == "air_raid"


def test_from_the_shelf_to_a_game_beside_the_agent_and_a_best_that_is_kept(user):
    user.press("up", "return")
    user.type("fm")  # these are letters here, not full screen and mute
    assert "No game has those letters." in user.reads() and not user.window.speaker.muted
    user.press("escape")
    user.type("breako")
    assert {"BREAKOUT", "30.5", "breakout"} <= set(user.reads())
    user.press("return")
    mine, scene = user.wait_for_game(), user.scene
    assert isinstance(scene, RaceScene) and np.array_equal(
        mine.env.ale.getRAM(), scene.rival.env.ale.getRAM()
    )
    user.play(120)
    while not mine.now.over:
        user.press("x")
        user.play(50)
    user.press("return")  # still hammering on FIRE
    assert mine.now.over and json.loads(paths.records_file().read_text())["best"] == {
        "ALE/Breakout-v5": mine.now.right
    }
    user.play(600)
    assert scene.rival.now.frame > mine.now.frame and scene.rival.now.right > mine.now.right
    user.press("return")
    assert np.array_equal(mine.env.ale.getRAM(), scene.rival.env.ale.getRAM()) and "your best" in user.reads()


def test_both_games_rewind_in_step_and_share_a_clip_but_then_nothing_is_kept(user):
    challenge(user.window, library.bundled_model("breakout"))
    mine, scene = user.wait_for_game(), user.scene
    user.play(200)
    frame = mine.now.frame
    user.press("r", frames=10)
    assert mine.now.frame == scene.rival.now.frame == frame - 10
    user.press("c")
    user.play(50)
    user.press("c")
    (clip,) = paths.clips_dir().glob("breakout-*.mp4")
    with av.open(clip) as video:
        assert np.divide(*next(video.decode(video=0)).to_image().size) == pytest.approx(8 / 3)
    while not mine.now.over:
        user.press("x")
        user.play(50)
    assert not paths.records_file().exists()


def test_a_users_own_game_is_on_the_shelf_with_its_picture_and_can_be_trained(user, cli, tmp_path):
    (tmp_path / "hallway.py").write_text(CORRIDOR.replace("Corridor-v0", "Hallway-v0"))
    cli("add-games", tmp_path / "hallway.py")
    user.click("GAMES")
    user.type("hallway")
    user.wait_for(lambda: (taken := covers._taken.get(user.scene.listed.id)) and taken.done())
    assert covers._taken[user.scene.listed.id].result().size == (60, 20) and not user.scene.play.enabled
    user.click("TRAIN")
    assert user.scene.form.settings.game.env == "Hallway-v0"


def test_the_train_screen_keeps_the_game_that_was_picked(user):
    user.click("TRAIN")
    user.click("Pong")
    user.type("seaq")
    user.click((user.scene.preset.box.right - 5, user.scene.preset.box.centery))
    settings = user.scene.form.settings
    assert (settings.game.env, settings.preset) == ("ALE/Seaquest-v5", "atari-ram")


def test_a_run_names_its_game_and_shows_its_reference_scores_and_all_18_actions(user):
    run = RunFolder(arcade_dqn.train(env="seaquest", steps=300, **TINY))
    assert run.name.startswith("seaquest-2")
    user.window.push(TrainingScene(user.window, run))
    user.scene.chart.invalidate()
    assert {"random", "↑ DQN 1505   ↑ human 42.1k"} <= set(user.reads())
    start_watching(user.window, run.best)
    user.wait_for_game()
    assert sum(text in tuple("↖↑↗←·→↙↓↘") for text in user.reads()) == 18


def test_a_chart_spans_the_scores_that_are_near():
    scores = {"random": 0, "human": 30, "DQN": 1000}
    assert within_reach(scores, np.array([])) == [0] and within_reach(scores, np.array([2, 8])) == [0, 30]


def test_a_stick_has_eight_even_directions():
    def pushed(degrees):
        x, y = np.cos(np.radians(degrees)), -np.sin(np.radians(degrees))
        return joystick(Controls(*(np.sign(tilt) * max(0, abs(tilt) - 0.2) / 0.8 for tilt in (x, y))))

    assert [*map(pushed, (20, 26, 64, 70, 225))] == [
        Action.RIGHT,
        *[Action.UPRIGHT] * 2,
        Action.UP,
        Action.DOWNLEFT,
    ]


def after(game, controls, frames):
    with closing(Match(game_named(game), Seat("", person_plays=True), seed=0)) as match:
        for _ in range(frames):
            match.advance({"right": controls})
        return match.env.ale.getRAM()


def test_fire_does_not_stop_a_paddle_and_a_diagonal_hops():
    paddle = 72
    assert after("breakout", Controls(1, 0, True), 9)[paddle] == after("breakout", Controls(1), 9)[paddle]
    assert after("breakout", Controls(1), 9)[paddle] != after("breakout", Controls(), 9)[paddle]
    hopped = after("qbert", Controls(-1, 1), 300)
    assert np.array_equal(hopped, after("qbert", Controls(0, 1), 300))
    assert not np.array_equal(hopped, after("qbert", Controls(), 300))


@pytest.mark.parametrize(
    ("game", "wait", "controls", "down_and_across"),
    [("seaquest", 160, Controls(-1, 1, True), (1, -1)), ("freeway", 1, Controls(1, -1, True), (-1, 0))],
)
def test_a_person_moves_and_fires_on_a_diagonal(game, wait, controls, down_and_across):
    with closing(Match(game_named(game), Seat("", person_plays=True), seed=0)) as match:
        scene, places = scout(match.game.cartridge), []
        for held, frames in ((Controls(), wait), (controls, 30)):
            for _ in range(frames):
                match.advance({"right": held})
            places.append(scene.player(match.env.render(None)))
    assert np.array_equal(np.trunc(np.subtract(*places[::-1]) / 10).clip(-1, 1), down_and_across)


def test_a_person_walks_along_the_cliff_by_gamepad(user):
    start_alone(user.window, game_named("cliff"))
    user.play(200)
    assert user.scene.match.now.frame == 0, "it waits for a key"
    up, right, down = (getattr(pygame, f"CONTROLLER_BUTTON_DPAD_{way}") for way in ("UP", "RIGHT", "DOWN"))
    for button in (up, *[right] * 11, down):
        for kind in (pygame.CONTROLLERBUTTONDOWN, pygame.CONTROLLERBUTTONUP):
            user.send(kind, instance_id=0, button=button)
        user.play(15)
    assert user.scene.match.now.over and "Score -13" in user.reads()
