"""The real window, driven by the events that a keyboard, a mouse and a gamepad send."""

import json
import os
import random
import shutil
import subprocess
import sys
from contextlib import closing

import av
import numpy as np
import own_games
import psutil
import pygame
import pytest
from conftest import TINY, TINY_FLAGS, settings_for, wait_until

import arcade_dqn
from arcade_dqn import paths
from arcade_dqn.app import font, game_view
from arcade_dqn.app.chart import round_ticks
from arcade_dqn.app.mind import NUMBER_WIDTH, as_pictures, bar_lengths
from arcade_dqn.app.painter import Painter
from arcade_dqn.app.scenes.game import GameScene
from arcade_dqn.app.scenes.loading import challenge, start_duel, start_level, start_watching
from arcade_dqn.app.scenes.menu import MenuScene
from arcade_dqn.app.scenes.models import ModelsScene
from arcade_dqn.app.scenes.quitting import QuitDialog
from arcade_dqn.app.scenes.training import TrainingScene, start_training
from arcade_dqn.app.window import Window
from arcade_dqn.envs.pong.cartridge import SCORE
from arcade_dqn.envs.pong.levels import LEVELS
from arcade_dqn.envs.registry import DEFAULT
from arcade_dqn.play.match import Match, Seat
from arcade_dqn.play.saliency import SaliencyOverlay
from arcade_dqn.runs import library
from arcade_dqn.runs.run_folder import RunFolder
from arcade_dqn.runs.words import abridged, brief, clock


def test_watch_take_over_hand_back_train_and_watch_the_result(user):
    user.press("down", "return")
    match = user.wait_for_game()
    user.wait(130)
    court = user.window.painter.to_window(*game_view.COURT.move(-190, 0).center)
    assert user.window.painter.surface.get_at(court)[:3] == (144, 72, 17)

    before = match.env.emulator.paddle("right")
    user.press("space")
    user.wait(10)
    assert match.seats["right"].person_plays and abs(match.env.emulator.paddle("right") - before) <= 15
    user.point_at_row(110)
    user.wait(6)
    user.press("w", frames=8)
    user.wait(1)
    stopped_at = match.env.emulator.paddle("right")
    user.wait(10)
    assert match.env.emulator.paddle("right") == stopped_at == pytest.approx(117 - 27, abs=2)
    user.press("space")
    assert not match.seats["right"].person_plays and abs(match.env.emulator.paddle("right") - stopped_at) <= 3
    while match.now.right < 2 and not match.now.over:
        user.window.tick(20)
    assert match.now.right >= 2

    user.press("escape", "down", "return", "return")
    training = user.scene
    user.wait_for(lambda: training.preview.match and training.followed.status.points_won is not None)
    user.press("escape")
    assert isinstance(user.scene, MenuScene) and training.followed.job.running
    user.press("return")
    assert user.scene.run == training.run
    user.press("return")
    user.wait_for(lambda: not user.scene.followed.going)
    assert user.scene.followed.status.state == "stopped" and len(
        user.scene.curves.measured("points_won", "seconds")[0]
    )
    user.press("left", "return")
    result = user.wait_for_game()
    user.wait(20)
    assert result.featured.name == training.run.name and len(result.now.estimates) >= 20


def test_a_finished_run_shows_its_real_score_and_then_goes_easy_on_you(user, tiny_run, tmp_path):
    run = library.add_run(RunFolder(shutil.copytree(tiny_run, tmp_path / "run")))
    user.window.push(TrainingScene(user.window, run))
    assert "Scoring it." in user.reads()
    user.wait_for(lambda: user.scene.score)
    real = arcade_dqn.evaluate(run.path, episodes=10).mean
    assert f"{real:+.1f}" in user.reads() and run.score().mean == real

    user.press("return")
    match = user.wait_for_game()
    assert match.seats["left"].person_plays and match.seats["right"].level == LEVELS[0]
    user.press("l")
    assert match.seats["right"].level is None and "Full strength. L goes easy" in user.reads()
    while not match.now.over:
        user.play(20)
    assert not paths.records_file().exists(), "the ladder's record is of the champion alone"

    shutil.copy(run.snapshot(0), run.best)
    assert run.score() is None


def test_a_model_that_is_named_plays_at_full_strength(user):
    challenge(user.window, library.bundled_model(), goes_easy=False)
    assert user.wait_for_game().seats["right"].level is None


def test_a_whole_match_by_mouse_in_which_both_sides_score_and_serve(user):
    user.click("PLAY")
    user.click(user.scene.widgets.focus.box.center)
    match, received, waiting = user.wait_for_game(), set(), True
    assert user.scene.level == LEVELS[0] and user.scene.countdown
    match.rng = np.random.default_rng(0)
    match.restart()
    for _ in range(15_000):
        ball = match.env.emulator.ball()
        if ball:  # the first point is given away; then it returns the ball with the paddle's edge
            user.point_at_row(ball[1] - 13 + 7 if match.now.right else 40 if ball[1] > 125 else 190)
            if waiting and 8 < abs(ball[0] - 127) < 20:
                received.add("left" if ball[0] < 127 else "right")
                waiting = False
        waiting |= ball is None
        user.play(2)
        if match.now.over:
            break
    assert match.now.left == 5 and match.now.right >= 1 and received == {"left", "right"}
    assert json.loads(paths.records_file().read_text())["levels"] == {"Rookie": {"won": 1, "lost": 0}}
    user.click("Next level")
    assert (match.now.left, match.now.over, match.seats["right"].level) == (0, False, LEVELS[1])


def test_a_rewound_match_is_practice(user):
    start_level(user.window, library.bundled_model("champion"), LEVELS[-1])
    match = user.wait_for_game()
    user.wait(200)
    frame = match.env.emulator.court.frame
    user.press("r", frames=30)
    assert match.env.emulator.court.frame == frame - 30
    while not match.now.over:
        user.window.tick(20)
    assert user.scene.is_practice and not paths.records_file().exists()
    user.click("Rematch")
    assert not user.scene.is_practice


def test_two_people_a_gamepad_and_interruptions(user):
    user.click("PLAY")
    user.click("Two people")
    match = user.wait_for_game()
    user.wait(125)
    user.key("w", down=True)
    user.key("down", down=True)
    user.wait(1)
    assert match.env.emulator.paddle("left") < 109 < match.env.emulator.paddle("right"), (
        "it shows on the next frame"
    )

    user.send(pygame.WINDOWFOCUSLOST)  # with both keys still held
    user.wait(1)
    frame, left = match.env.emulator.court.frame, match.env.emulator.paddle("left")
    user.wait(5)
    assert user.scene.paused and match.env.emulator.court.frame == frame
    user.send(pygame.CONTROLLERBUTTONDOWN, instance_id=0, button=pygame.CONTROLLER_BUTTON_START)
    user.send(pygame.CONTROLLERAXISMOTION, instance_id=0, axis=pygame.CONTROLLER_AXIS_LEFTY, value=3000)
    user.wait(50)
    assert match.env.emulator.court.frame > frame and match.env.emulator.paddle("left") == left, (
        "a loose stick moves nothing"
    )
    user.send(pygame.CONTROLLERAXISMOTION, instance_id=0, axis=pygame.CONTROLLER_AXIS_LEFTY, value=32767)
    user.wait(5)
    assert match.env.emulator.paddle("left") > left + 10
    user.send(pygame.CONTROLLERDEVICEREMOVED, instance_id=0)
    user.wait(1)
    assert user.scene.paused


def test_pause_step_speed_saliency_and_a_clip(user):
    user.click("WATCH")
    match = user.wait_for_game()

    def frames_during(*keys):
        before = match.env.emulator.court.frame
        user.press(*keys)
        user.wait(8)
        return match.env.emulator.court.frame - before

    assert [frames_during("p"), frames_during("n"), frames_during("p")] == [0, 4, 9]
    assert frames_during("equals") == 18 and frames_during("minus", "minus") == 1 + 4
    user.press("equals", "i", "c")
    user.wait(30)
    user.press("escape")  # leaving finishes the clip
    (clip,) = paths.clips_dir().iterdir()
    with av.open(clip) as video:
        assert len(list(video.decode(video=0))) == 32


def test_two_models_play_each_other(user, tiny_run):
    library.add_run(RunFolder(tiny_run))
    user.click("PLAY")
    user.click("Two models")
    user.click("START")
    match = user.wait_for_game()
    user.wait(100)
    assert {seat.name for seat in match.seats.values()} == {"tiny", "champion"}
    assert all(seat.agent.history is not None and not seat.person_plays for seat in match.seats.values())


def test_dropped_files_and_snapshots(user, tiny_run, tmp_path):
    (tmp_path / "notes.txt").write_text("no model")
    user.send(pygame.DROPFILE, file=str(tmp_path / "notes.txt"))
    user.wait(1)
    assert isinstance(user.scene, MenuScene) and "not a usable model" in user.window._toast
    greek = shutil.copy(tiny_run / "last.safetensors", tmp_path / "δικό μου.safetensors")
    for dropped in (greek, greek, tiny_run, tiny_run):
        user.send(pygame.DROPFILE, file=str(dropped))
        user.wait(1)
    names = [entry.name for entry in user.scene.list.entries]
    champion, *others = library.bundled_models()
    assert names == [champion, "δικό μου", "tiny", *others]
    user.press("tab", "right")
    user.click("Watch")
    assert user.wait_for_game().featured.agent.card.training.step == 0
    user.press("escape")
    assert isinstance(user.scene, ModelsScene) and user.scene.entry.name == "tiny"


def test_a_run_that_something_else_started_is_found_stopped_and_resumed(user, spawn):
    trainer = spawn("train", "--headless", "--minutes=5", *TINY_FLAGS, stdout=subprocess.DEVNULL)
    wait_until(lambda: library.runs() and library.runs()[0].status())
    user.click("TRAIN")
    assert isinstance(user.scene, TrainingScene)
    user.click("Stop")
    assert {"Stopping...", "Saving and stopping..."} <= set(user.reads())
    said = set()
    user.wait_for(lambda: said.add(user.scene.followed.doing) or not user.scene.followed.going)
    stopped = user.scene.followed.status
    assert trainer.wait(60) == 0 and said == {
        "Saving and stopping...",
        f"Stopped at {clock(stopped.seconds)}",
    }
    user.click("Resume")
    assert "Starting..." in user.reads()
    user.wait_for(lambda: user.scene.followed.status.step > stopped.step)
    assert user.scene.followed.doing.startswith("Training")

    run = user.scene.run
    user.send(pygame.QUIT)
    user.wait(1)
    assert isinstance(user.scene, QuitDialog)
    user.click("Stop it and quit")
    user.wait_for(lambda: not user.window.scenes)
    assert run.status().state == "stopped"


@pytest.mark.parametrize(("steps", "ending"), [(100, "finished"), (10**9, "stopped")])
def test_the_window_says_how_a_run_ended(user, steps, ending):
    settings = settings_for({"preset": "frozenlake-q", "steps": steps})
    followed = start_training(user.window, settings, None, resumed=False).followed
    user.wait_for(followed.run.status)
    if ending == "stopped":
        followed.run.stop_request.touch()
    said = set()
    user.wait_for(lambda: followed.poll() or said.add(followed.doing) or user.window._toast)
    assert user.window._toast == f"{followed.run.name} has {ending} training." and "Starting..." not in said


def test_a_failing_trainer_says_why(user):
    settings = settings_for(TINY | {"replay_size": 10**10})
    user.window.push(start_training(user.window, settings, None, resumed=False))
    user.wait_for(lambda: not user.scene.followed.going)
    assert user.scene.followed.job.error.startswith("The replay needs") and not list(
        paths.runs_dir().iterdir()
    )


@pytest.mark.parametrize(
    "content", ["{ oops", "[]", '{"format": 1, "muted": 7, "levels": 7}', '{"format": 9}']
)
def test_damaged_user_files_are_left_alone(open_app, content):
    for path in (paths.preferences_file(), paths.records_file()):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content)
    user = open_app()
    user.press("m")
    user.window.records.change(lambda records: records.levels.clear())
    assert user.window.speaker.muted and str(paths.records_file()) in user.window._toast
    assert paths.preferences_file().read_text() == paths.records_file().read_text() == content


def test_preferences_are_remembered(open_app):
    open_app().press("m")
    assert open_app().window.speaker.muted


def test_the_games_beeps_reach_the_mixer(user):
    user.click("WATCH")
    user.wait_for_game()
    user.wait_for(pygame.mixer.Channel(0).get_busy)
    assert pygame.mixer.get_init() == (30_720, 8, 1)


def test_with_no_sound_card_it_plays_on(open_app, monkeypatch):
    monkeypatch.setenv("SDL_AUDIODRIVER", "none such")
    user = open_app()
    user.click("WATCH")
    match = user.wait_for_game()
    user.wait(200)
    assert pygame.mixer.get_init() is None and match.env.emulator.court.frame > 200


def test_random_input_breaks_nothing(user, tiny_run, tmp_path, monkeypatch):
    monkeypatch.setattr("arcade_dqn.launch.job.paths.own_command", lambda: [sys.executable, "-c", "exit(1)"])
    tiny_run = shutil.copytree(tiny_run, tmp_path / "run")
    library.add_run(RunFolder(tiny_run))
    user.window.on_quit = lambda: None
    chance, seen = random.Random(0), set()
    keys = ["up", "down", "left", "right", "return", "space", "escape", "tab", "minus", "equals", *"pnriwsm"]
    for turn in range(900):
        if turn % 100 == 0:  # left to chance, it would hardly ever find its way out of Play
            while len(user.window.scenes) > 1:
                user.window.pop()
            user.click(["PLAY", "WATCH", "TRAIN", "MODELS", "MODELS", "GAMES"][turn // 100 % 6])
            if turn // 100 % 6 == 1:
                user.wait_for_game()
            if turn // 100 % 6 == 4:
                user.window.push(TrainingScene(user.window, RunFolder(tiny_run)))
            seen.add(type(user.scene))
        roll = chance.random()
        if roll < 0.6:
            user.key(key := chance.choice(keys), down=True)
            user.window.tick(chance.choice([1, 3]))
            user.key(key, down=False)
        elif roll < 0.98:
            user.click((chance.uniform(-5, 645), chance.uniform(-5, 365)))
        else:
            user.window.frame.size = chance.randrange(640, 900), chance.randrange(360, 600)
        seen.add(type(user.scene))
    assert {GameScene, ModelsScene, TrainingScene} <= seen and isinstance(user.window.scenes[0], MenuScene)


def test_a_table_trains_in_the_window_and_runs_are_compared(user, tiny_run):
    user.click("TRAIN")
    user.scene.preset.value = "frozenlake-sarsa"
    user.press("up", "up", "up", "right")
    user.click("START")
    user.wait_for(lambda: not user.scene.followed.going and user.scene.preview.model == user.scene.run.best)
    followed = user.scene.followed
    assert (followed.status.state, followed.settings.learner.kind) == ("finished", "value-iteration")
    library.add_run(RunFolder(tiny_run))
    user.press("escape")
    user.click("MODELS")
    for row in (2, 1):
        user.scene.list.select(row)
        assert "Choose two runs to compare" in user.reads()
        user.click("Choose to compare")
    user.click("Compare 2 runs")
    user.wait_for(lambda: user.scene.experiments)
    user.press("right")
    assert [each.differences["learner"] for each in user.scene.experiments] == ["dqn", "value-iteration"]


@pytest.mark.parametrize("preset", ["cliff-q", "vector"])
def test_other_worlds_and_large_values_can_be_watched(user, tmp_path, preset):
    start_watching(
        user.window, arcade_dqn.train(preset, steps=5000, out=tmp_path / "run") / "last.safetensors"
    )
    match = user.wait_for_game()
    user.press("n", "n", "space", "r", "i")
    user.wait(2)
    assert abs(match.featured.agent.q_values).max() > 1 and match.featured.person_plays
    user.press("escape")
    assert "PLAY" in user.reads(), "closing a game must not end pygame"


def test_round_ticks():
    assert round_ticks(-21, 21, 5) == [-20, -10, 0, 10, 20]
    assert round_ticks(0, 500, 5) == [0, 100, 200, 300, 400, 500]


@pytest.mark.parametrize(("base", "unit"), [(0, 1), (1e6, 1), (-5, 1e-4), (0, 1e9)])
def test_bars_show_the_gaps_between_actions_at_any_scale(base, unit):
    lengths, span = bar_lengths(base + unit * np.array([1.0, 4, 3]))
    assert lengths == pytest.approx([0.4, 1, 0.8]) and span == pytest.approx(5 * unit)


def test_any_number_fits_its_column():
    numbers = [0, 0.131, -0.0456, -99.987, 1234.5, -123_456, 999_999, -2.5e12, -1.23e-5]
    assert " ".join(map(brief, numbers)) == "0 0.131 -0.046 -99.99 1234 -123k 1M -2.5e12 -1.2e-5"
    assert max(font.width(brief(number)) for number in numbers) <= NUMBER_WIDTH
    assert [*map(game_view.score_text, (21, 0.25, -0.0, 12_345.5))] == ["21", "0.25", "0", "12,346"]


@pytest.mark.parametrize(("planes", "shown"), [(1, 1), (2, 2), (3, 1), (4, 4), (7, 4), (12, 4)])
def test_a_picture_of_any_number_of_planes_is_shown(planes, shown):
    frames = np.zeros((1, planes, 8, 10), np.uint8)
    frames[0, -1] = 255
    pictures = as_pictures(frames)
    assert pictures.shape == (shown, 8, 10, 3) and pictures[-1, :, :, 2].all() and not pictures[:-1].any()


def test_masked_actions_have_no_value(user):
    user.click("WATCH")
    agent = user.wait_for_game().featured.agent
    user.press("n")
    agent.q_values, agent.history.masks = np.array([7.0, 1, 4]), np.array([[False, True, True]])
    assert {"masked", "a bar spans 5", "4.000"} <= set(texts := user.reads()) and "7.000" not in texts


def test_text_is_as_bright_at_an_odd_size(user):
    def ink(scale):
        painter = Painter(pygame.Surface((640 * scale, 360 * scale)))
        painter.text("The quick brown fox", 10, 10, (255, 255, 255))
        return pygame.surfarray.array_red(painter.surface).sum() / scale**2

    assert min(ink(1.25), ink(1.6)) >= ink(1)


def test_saliency_leaves_the_ball_in_sight(tiny_run):
    with closing(Match.solo(arcade_dqn.load_agent(tiny_run))) as match:
        while not (ball := (match.now.screen[40:190] == 236).all(2)).any():
            match.advance({})
        match.featured.agent.saliency = lambda: np.ones((210, 160))
        lit = SaliencyOverlay()(match)[40:190] @ [0.3, 0.59, 0.11]
    assert lit[ball].min() > 2.5 * np.median(lit)


@pytest.mark.parametrize("points", [5, 21])
def test_the_court_shows_the_winners_last_point(points):
    def units_digit(score, frames, points=21):
        with closing(Match(DEFAULT, Seat("", arcade_dqn.load_agent()), points=points, seed=0)) as match:
            match.env.ale.setRAM(SCORE[1], score)
            for _ in range(frames):
                match.advance({})
            return match.now.screen[2:22, 114:130].tobytes()

    drawn = units_digit(points - 1, 3000, points)
    assert drawn == units_digit(points % 10, 3) != units_digit((points - 1) % 10, 3)


@pytest.mark.parametrize("broken", ["step", "render"])
def test_a_game_that_fails_says_so_once_and_is_closed(user, tmp_path, monkeypatch, broken):
    game = own_games.Thermostat
    run = arcade_dqn.train(env="Thermostat-v0", steps=50, out=tmp_path / "run")
    open_before, said = game.opened - game.closed, []
    user.window.push(models := ModelsScene(user.window, library.add_run(RunFolder(run)).best))
    user.wait_for(lambda: models.preview.match)
    user.click("Watch")
    user.wait_for_game()
    monkeypatch.setattr(game, broken, lambda *_: 1 / 0)
    monkeypatch.setattr(user.window, "say", said.append)
    user.wait(30)
    assert len(said) == 1 and "Thermostat-v0 failed" in said[0] and user.scene is models
    assert "division by zero" in " ".join(user.reads()) and game.opened - game.closed == open_before


def test_the_menus_game_is_closed_with_the_window(user):
    preview = user.scene._preview
    user.wait_for(lambda: preview.match)
    user.window.close()
    assert preview.match is None


def test_namesakes_are_told_apart(user, tiny_run, tmp_path):
    runs = [RunFolder(shutil.copytree(tiny_run, tmp_path / side / "a" / "run")) for side in ("east", "west")]
    east, _ = map(library.add_run, runs)
    assert {"run (east)", "run (west)"} <= set(library.models_of(DEFAULT.id).values())
    assert library.model_names(east.best, east.last, east.snapshot(0)) == ["run", "run last", "run step 0"]
    user.click("MODELS")
    assert {"run (east)", "run (west)"} <= set(user.reads())
    start_duel(user.window, *(shutil.copy(run.best, run.path.parent / "best.safetensors") for run in runs))
    user.wait_for_game()
    assert {"best (east)", "best (west)"} <= set(user.reads())


def test_long_names_keep_what_differs():
    names = [f"my-long-experiment_gamma={gamma}_learning_rate=0.001_seed=1" for gamma in (0.9, 0.99)]
    assert abridged(names, 18) == ["...gamma=0.9_...", "...gamma=0.99_..."]
    cut = font.shorten("pong-20270105-204740", 80)
    assert cut.startswith("pong") and cut.endswith("204740") and font.width(cut) <= 80


@pytest.mark.skipif(not (shutil.which("Xvfb") and shutil.which("xdotool")), reason="needs Xvfb and xdotool")
def test_on_an_x_server_with_real_keys(spawn, tmp_path):
    with subprocess.Popen(
        ["Xvfb", "-displayfd", "1", "-screen", "0", "1440x900x24"], stdout=subprocess.PIPE, text=True
    ) as server:
        try:
            env = os.environ | {"DISPLAY": f":{server.stdout.readline().strip()}", "SDL_VIDEODRIVER": "x11"}
            env.pop("SDL_VIDEO_X11_WMCLASS", None)
            run = RunFolder(tmp_path / "run")
            app = spawn("train", "--out", run.path, "--minutes=5", *TINY_FLAGS, env=env)
            wait_until(lambda: run.status() and run.status().step)

            def xdotool(*words):
                subprocess.run(["xdotool", *words], env=env, check=True, timeout=60)

            focus = ["search", "--onlyvisible", "--class", paths.APP_ID, "windowfocus", "--sync"]
            xdotool(*focus, "key", "--window", "0", "Return")
            wait_until(lambda: run.status().state == "stopped")
            wait_until(lambda: not psutil.pid_exists(run.status().pid))  # the window has seen it end
            xdotool("key", "--delay", "200", "Escape", "Escape", "Return")
            assert app.wait(60) == 0 and library.runs() == [run]
        finally:
            server.terminate()


def test_a_closed_window_takes_no_later_one_with_it(monkeypatch):
    """pygame destroys a window when it is collected, by an address that a later one may have by then."""
    with monkeypatch.context() as patch:
        patch.setattr(pygame, "quit", lambda: None)  # this alone frees it too, but behind its back
        window = Window()
        window.shut_down()
    with pytest.raises(pygame.error, match="Invalid window"):
        _ = window.frame.id
    pygame.quit()


@pytest.mark.skipif(sys.platform != "linux", reason="launchers are for Linux")
def test_a_failure_at_start_shows_a_dialog_and_leaves_a_log(cli, monkeypatch, user):
    shown = []
    monkeypatch.setattr(pygame.display, "message_box", lambda title, message, **_: shown.append(message))
    monkeypatch.setattr("arcade_dqn.app.start.open_menu", lambda: 1 / 0)
    assert cli()[0] == 2
    assert "division by zero" in shown[0] and "Traceback" in (paths.log_dir() / "failure.log").read_text()
