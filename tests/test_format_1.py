"""What the first release saved. These files are never made again: every later version must open them."""

import json
import shutil
import tomllib
from pathlib import Path

import numpy as np
import pytest

import arcade_dqn
from arcade_dqn.launch.request import in_use, make_request
from arcade_dqn.runs.curves import Curves
from arcade_dqn.runs.run_folder import RunFolder
from arcade_dqn.settings.resolve import as_text

HERE = Path(__file__).parent


def resumes(cli, run):
    before, step = Curves.of(run).scores("steps")[1].tolist(), run.status().step
    code, _, err = cli("train", "--headless", "--resume", run.path, "--steps", 2 * step)
    after = Curves.of(run).scores("steps")[1].tolist()
    return code == 0 and f"Resumed at step {step:,}" in err and after[: len(before)] == before != after


def test_a_pong_run_gives_the_same_q_values_and_resumes(cli, tmp_path):
    run = shutil.copytree(HERE / "format_1", tmp_path / "run")
    agent, screen = arcade_dqn.load_agent(run), np.full((210, 160, 3), 87, np.uint8)
    screen[100:116, 140:144] = screen[60:64, 80:82] = 200
    agent.act(screen)
    assert agent.q_values == pytest.approx(
        json.loads((run / "expected.json").read_text())["q_values"], abs=1e-5
    )
    assert resumes(cli, RunFolder(run))


@pytest.mark.parametrize("name", ["table", "masked", "decay", "taught"])
def test_other_runs_play_the_same_scores_and_resume(cli, tmp_path, name):
    shutil.unpack_archive(HERE / "format_1_runs.zip", tmp_path)
    expected = json.loads((tmp_path / name / "expected.json").read_text())
    if name != "masked":  # Taxi's masks were not known then
        assert arcade_dqn.evaluate(tmp_path / name, episodes=8).scores == expected["scores"]
    assert resumes(cli, RunFolder(tmp_path / name))


def test_a_printed_preset_means_what_it_did_and_an_edit_in_it_is_not_ignored(tmp_path):
    shutil.unpack_archive(HERE / "format_1_runs.zip", tmp_path)
    printed = tmp_path / "pong.toml"
    values, written = in_use(make_request({}, printed).settings), tomllib.loads(printed.read_text())
    assert {name: as_text(values[name]) for name in written.keys() & values.keys()} == {
        name: as_text(value) for name, value in (written | {"loss": "histogram"}).items() if name in values
    }
    assert not any(map(values.get, ("lanes", "focus_rows", "flipped_actions"))) and values["value_bins"] == 31
    printed.write_text(printed.read_text().replace('"huber"', '"squared"'))
    assert make_request({}, printed).settings.learner.loss.kind == "squared"
