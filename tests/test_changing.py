"""Changing a setting in the window, and looking after one's runs."""

import itertools
import shutil

import pytest

import arcade_dqn
from arcade_dqn import ArcadeError, paths
from arcade_dqn.app import file_manager
from arcade_dqn.app.inputs import Press
from arcade_dqn.app.scenes.models import ModelsScene
from arcade_dqn.app.scenes.training import TrainingScene
from arcade_dqn.app.scenes.typing import TypingDialog
from arcade_dqn.app.settings_form import SettingsForm
from arcade_dqn.envs.pong.levels import LEVELS
from arcade_dqn.runs import keeping, library
from arcade_dqn.runs.curves import AXES, TITLES
from arcade_dqn.runs.run_folder import RunFolder


def change(user, name, text):
    rows = user.scene.list
    rows.select(rows.entries.index(name))
    rows.press(Press("accept"))
    user.type(text)


def test_a_named_run_is_run_again_with_a_change_and_compared(user):
    user.click("TRAIN")
    change(user, "env", "cliffwalking")
    assert user.scene.preset.value == "frozenlake-q" and "hidden" not in user.scene.list.entries
    change(user, "gamma", "0,9")
    assert isinstance(user.scene, TypingDialog) and "without a comma" in user.scene.problem
    user.press("escape")
    change(user, "steps", "4e3")
    user.click("give it one")
    user.type("my first fm")
    user.click("START")
    user.wait_for(lambda: not user.scene.followed.going)
    first = user.scene.run
    assert (first.name, first.settings().budget.steps) == (
        "my first fm",
        4000,
    ) and not user.window.speaker.muted

    user.click("Run again with a change")
    change(user, "gamma", "0.5")
    assert "discount for each step" in user.reads()
    user.click("START")
    user.wait_for(lambda: not user.scene.followed.going)
    second = user.scene.run
    assert second.settings().flat() == first.settings().flat() | {"gamma": 0.5}
    user.click("Compare the two")
    user.wait_for(lambda: user.scene.experiments)
    assert [each.label for each in user.scene.experiments] == [
        "gamma 0.99 (my first fm)",
        f"gamma 0.5 ({second.name})",
    ]
    user.key("left", down=True)
    assert "final q" in user.reads()
    user.click("Save")
    user.wait_for(lambda: user.window._toast.startswith("Saved"))
    assert next(paths.pictures_dir().iterdir()).read_bytes().startswith(b"\x89PNG")


def test_a_change_that_is_typed_back_leaves_no_trace():
    form = SettingsForm({"preset": "pong"})
    before = form.settings
    for name, other in (("gamma", "0.9"), ("hidden", "64 32"), ("dueling", False), ("sticky", "0.1")):
        shown = form.text(name)
        form.change(name, other)
        assert form.text(name) != shown and list(form.changes) == [name]
        form.change(name, shown)
    assert (form.settings, form.changes) == (before, {})


def test_every_view_of_the_chart_can_be_drawn(user, tiny_run):
    user.window.push(scene := TrainingScene(user.window, RunFolder(tiny_run)))
    for (measure, title), axis in itertools.product(TITLES.items(), AXES):
        scene.controls.measure.value, scene.controls.axis.value = measure, axis
        scene.chart.invalidate()
        assert title.upper() in user.reads()


def test_a_run_is_renamed_exported_shown_and_put_in_the_trash(user, tiny_run, tmp_path, home, monkeypatch):
    run = library.add_run(RunFolder(shutil.copytree(tiny_run, tmp_path / "old")))
    user.window.push(ModelsScene(user.window, run.best))
    user.click("Rename")
    user.type("../up")
    assert "can't have that name" in user.scene.problem
    user.press("escape")
    user.click("Rename")
    user.type("Zoë's best")
    (run,) = library.runs()
    assert run.path == tmp_path / "Zoë's best" and user.scene.entry.run == run

    user.click("Export")
    assert (paths.exports_dir() / "Zoë's best.safetensors").read_bytes() == run.best.read_bytes()
    monkeypatch.setattr(file_manager, "show", (shown := []).append)
    user.click("Show files")
    monkeypatch.setattr(keeping, "send2trash", lambda path: shutil.move(path, home / "trash"))
    user.click("Delete")
    user.press("return")
    assert shown == [run.path] and run.exists(), "Enter alone keeps it"
    user.click("Delete")
    user.click("Delete")
    assert RunFolder(home / "trash").exists() and not [*paths.runs_dir().iterdir()]


@pytest.mark.parametrize("name", ["", "a/b", "..", "Pong", "taken", "x.link", "nul", "a\nb", "x" * 61])
def test_a_name_that_would_mislead_is_refused(name):
    (paths.runs_dir() / "taken").mkdir(parents=True)
    with pytest.raises(ArcadeError):
        keeping.new_run(name)


def test_ones_own_agent_is_an_opponent_on_the_play_screen(user, tiny_run):
    library.add_run(RunFolder(tiny_run))
    user.click("PLAY")
    user.click("Opponent")
    user.press("up", "up", "up", "return")
    seat = user.wait_for_game().seats["right"]
    assert (seat.name, seat.level) == ("tiny", LEVELS[2])


def test_export_writes_a_model_and_never_over_another(cli, refused, tiny_run, tmp_path):
    assert cli("export", tiny_run, "--out", tmp_path / "me.safetensors")[0] == 0
    assert arcade_dqn.load_agent(tmp_path / "me.safetensors").card.game.env == "ALE/Pong-v5"
    assert "another model" in refused("export", "banana", "--out", tmp_path / "me.safetensors")
