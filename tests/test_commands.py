import csv
import json
import os
import shutil
import subprocess
import sys
import tracemalloc
from pathlib import Path

import av
import numpy as np
import pytest
import torch
from conftest import TINY, TINY_FLAGS
from safetensors import safe_open
from safetensors.numpy import load_file, save_file

import arcade_dqn
from arcade_dqn import paths
from arcade_dqn.envs.pool import Pool
from arcade_dqn.envs.registry import DEFAULT
from arcade_dqn.runs import library
from arcade_dqn.runs.curves import moving_mean
from arcade_dqn.runs.run_folder import RunFolder
from arcade_dqn.training.league import League


def episodes_of(run):
    lines = map(json.loads, (run / "metrics.jsonl").read_text().splitlines())
    return [line for line in lines if "score" in line]


def test_a_run_folder_holds_what_it_should(tiny_run):
    names = {path.name for path in tiny_run.iterdir()}
    assert {"config.toml", "best.safetensors", "last.safetensors", "scores.png", "checkpoints"} < names
    assert len(RunFolder(tiny_run).snapshots()) == 4
    assert [(line["episode"], line["step"]) for line in episodes_of(tiny_run)] == [
        (n + 1, 400 * (n // 4 + 1)) for n in range(12)
    ]
    assert all(-3 <= line["score"] <= 1 and line["seconds"] > 0 for line in episodes_of(tiny_run))


def test_train_then_list_evaluate_and_plot_by_name(cli, tmp_path):
    code, out, err = cli("train", "--headless", "--episodes", 6, *TINY_FLAGS)
    run = Path(out.strip())
    assert code == 0 and run.parent == paths.runs_dir() and len(episodes_of(run)) == 6
    assert "steps/s" in err and "\x1b" not in err and "\r" not in err
    assert cli("runs")[1].splitlines()[1].split()[:2] == [run.name, "finished"]
    result = json.loads(cli("eval", run.name, "--episodes", 3, "--json")[1])
    assert (
        len(result["scores"]) == 3
        and result["mean"] == pytest.approx(np.mean(result["scores"]))
        and (result["cut_off"], result["max_episode_steps"], result["sticky"]) == (3, 100, 0.25)
    )
    assert json.loads(cli("eval", run, "--episodes=1", "--max-episode-steps=9000", "--json")[1])["mean"] < -15
    assert cli("plot", run.name, run, "--out", tmp_path / "new" / "a.png", "--x", "seconds")[0] == 0
    assert (tmp_path / "new" / "a.png").read_bytes().startswith(b"\x89PNG")


def test_a_seed_gives_one_run_however_many_workers(tiny_run, tmp_path):
    same = arcade_dqn.train(out=tmp_path / "same", steps=1200, **TINY | {"workers": 2})
    other = arcade_dqn.train(out=tmp_path / "other", steps=1200, seed=1, **TINY)
    first, second, third = (
        load_file(run / "last.safetensors")["head.weight"] for run in (tiny_run, same, other)
    )
    assert np.array_equal(first, second) and not np.array_equal(first, third)


def test_self_play_trains_and_resumes(tmp_path):
    run = arcade_dqn.train("selfplay", out=tmp_path / "run", steps=800, **TINY)
    arcade_dqn.train(resume=run, steps=1600)
    assert [line["episode"] for line in episodes_of(run)] == list(range(1, 17))


def test_a_snapshot_in_the_second_seat_starts_each_game_clean(tiny_run):
    settings = RunFolder(tiny_run).settings()
    rules = settings.rules.model_copy(update={"league_snapshots": 1, "max_episode_steps": 30})
    with Pool(DEFAULT, rules, settings.view, seed=0, workers=0) as pool:
        league, moved = League(pool, DEFAULT, rules, settings.view, RunFolder(tiny_run), seed=0), False
        league.reset()
        for _ in range(31):
            moved |= league.history.actions.any()
            league.send(np.zeros(4, int))
            steps = league.receive()
    assert moved and steps.restarted.all() and not league.history.actions.any()
    assert (league.history.frames == steps.frames[:, None, :, ::-1]).all()


def test_a_script_needs_no_main_guard_display_or_pygame(tmp_path):
    call = f"arcade_dqn.train(steps=200, live_plot=True, **{TINY | {'workers': 1}})"
    script = f"import sys, arcade_dqn\n{call}\nprint('pygame' in sys.modules)"
    (tmp_path / "script.py").write_text(script)
    assert subprocess.check_output([sys.executable, tmp_path / "script.py"], text=True) == "False\n"


def test_the_menu_does_not_wait_for_torch():
    script = "import sys, arcade_dqn.app.start as s; s.window_on_menu().tick(); print('torch' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "False\n"


def test_csv_and_tensorboard_agree_with_the_metrics(cli, tiny_run, tmp_path):
    from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

    run = shutil.copytree(tiny_run, tmp_path / "run")
    arcade_dqn.train(resume=run, steps=1600, tensorboard=True)
    cli("export", run, "--out", tmp_path / "a.csv")
    rows = list(csv.DictReader((tmp_path / "a.csv").read_text().splitlines()))
    assert [float(row["score"]) for row in rows] == [line["score"] for line in episodes_of(run)]
    assert (
        len(EventAccumulator(str(run / "tensorboard"), {"tensors": 0}).Reload().Tensors("score"))
        == len(rows)
        == 16
    )


def test_an_export_holds_no_more_in_memory_than_a_line(cli, tiny_run, tmp_path):
    run = RunFolder(shutil.copytree(tiny_run, tmp_path / "run"))
    cli("export", run.path, "--out", tmp_path / "a.csv")
    run.metrics.write_bytes(run.metrics.read_bytes() * 2000)
    tracemalloc.start()
    cli("export", run.path, "--out", tmp_path / "a.csv")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1e6 and len((tmp_path / "a.csv").read_text().splitlines()) == 24_001


def test_moving_mean():
    assert moving_mean(np.array([2.0, 4, 9, 1]), window=2).tolist() == [2, 3, 6.5, 5]


@pytest.mark.parametrize(("name", "codec", "frames"), [("a.mp4", "h264", 120), ("a.GIF", "gif", 60)])
def test_a_clip_shows_the_game(cli, tmp_path, name, codec, frames):
    assert cli("record", "--out", tmp_path / name, "--seconds", 2)[0] == 0
    with av.open(tmp_path / name) as clip:
        assert clip.streams.video[0].codec_context.name == codec and len(clip.streams.audio) == (
            codec == "h264"
        )
        assert clip.duration / 1e6 == pytest.approx(2, abs=0.1)
        pictures = [frame.to_ndarray(format="rgb24") for frame in clip.decode(video=0)]
    assert len(pictures) == frames and not np.array_equal(pictures[-1], pictures[-5])
    assert np.median(pictures[-1], axis=(0, 1)) == pytest.approx([144, 72, 17], abs=4)


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ("trian", "Did you mean 'train'"),
        ("eval champoin", "Did you mean 'champion'"),
        ("eval gone/model.safetensors", "no model at"),
        ("eval --episodes 0", "episodes can't be 0"),
        ("eval --sticky nan", "sticky can't be"),
        ("watch nobody", "Unknown model"),
        ("plot nowhere --out a.png", "Unknown run"),
        ("record --out a.avi", ".mp4 or .gif"),
        ("presets ping", "Did you mean 'pong'"),
        ("train --headless --preset pnog", "Did you mean 'pong'"),
        ("train --headless --env Brekout", "Did you mean 'breakout'"),
        ("train --headless --env Pendulum-v1", "fixed list"),
        ("train --headless --env breakout --preset pong", "cut to fit ALE/Pong"),
        ("train --headless --learning-rte 1", "Did you mean '--learning-rate'"),
        ("train --headless --lr 1", "Did you mean '--learning-rate'"),
        ("train --headless --minutes -1", "minutes can't be"),
        ("train --headless --minutes 0", "needs a budget"),
        ("train --headless --minutes 1,5", "without a comma"),
        ("train --headless --actions 0,9", "0 to 5"),
        ("train --headless --conv 8x30s1", "don't fit"),
        ("train --headless --replay-size 1e10", "Lower replay_size"),
        ("train --headless --config none.toml", "no settings file"),
        ("train --headless --resume nowhere", "Unknown run"),
        pytest.param(
            "train --headless --device cuda",
            "--device cpu",
            marks=pytest.mark.skipif(torch.cuda.is_available(), reason="a GPU"),
        ),
    ],
)
def test_bad_input_is_named_and_leaves_nothing_behind(refused, home, arguments, said):
    assert said in refused(*arguments.split())
    assert not list(home.iterdir())


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere there is always a display")
def test_no_display_points_to_headless(spawn):
    bare = {
        name: value
        for name, value in os.environ.items()
        if "DISPLAY" not in name and name not in ("SDL_VIDEODRIVER", "XDG_RUNTIME_DIR")
    }
    for arguments in (["train"], []):
        process = spawn(*arguments, env=bare)
        assert "--headless" in process.communicate()[1] and process.returncode == 2
    assert not library.runs() and "no display" in (paths.log_dir() / "failure.log").read_text()


def test_a_run_never_writes_over_anything(refused, tiny_run, tmp_path):
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine" / "metrics.jsonl").write_text("precious")
    for taken in (tmp_path / "mine", tmp_path / "mine" / "metrics.jsonl"):
        assert "something else" in refused("train", "--headless", "--out", taken)
    assert [path.read_text() for path in (tmp_path / "mine").iterdir()] == ["precious"]
    assert "--resume" in refused("train", "--headless", "--out", tiny_run)


def test_a_run_named_like_a_bundled_model_is_not_mistaken_for_it(refused, tiny_run, tmp_path, monkeypatch):
    shutil.copytree(tiny_run, tmp_path / "pong")
    monkeypatch.chdir(tmp_path)
    assert "./pong" in refused("eval", "pong")
    assert library.find_model("./pong") == Path("pong/best.safetensors")


def test_a_name_that_is_shared_is_never_picked_silently(cli, refused, tiny_run, tmp_path):
    for place in ("a/twin", "b/twin", "a/banana"):
        library.add_run(RunFolder(shutil.copytree(tiny_run, tmp_path / place)))
    for command in (["eval"], ["export", "--out", tmp_path / "a.csv"]):
        assert all(str(tmp_path / place) in refused(*command, "twin") for place in ("a/twin", "b/twin"))
    assert "is the bundled model" in cli("eval", "banana", "--episodes", 1)[2]


def rewritten(model, path, **changes):
    with safe_open(model, "numpy") as file:
        card = json.loads(file.metadata()["arcade_dqn"])
    for name, change in changes.items():
        card[name] = card[name] | change if isinstance(change, dict) else change
    save_file(load_file(model), path, {"arcade_dqn": json.dumps(card)})
    return path


@pytest.mark.parametrize(
    ("changes", "said"),
    [
        ({"format": 3, "view": None}, "Upgrade"),
        ({"network": {"hidden": [10**9]}}, "network.hidden"),
        ({"network": {"hidden": [4096] * 8}}, "the limit is"),
        ({"network": {"hidden": [17]}}, "don't fit"),
        ({"actions": [0, 2, 99]}, "doesn't fit"),
        ({"game": {"env": "this:Pong-v0"}}, "not installed"),
    ],
)
def test_a_model_with_a_bad_card_is_refused(refused, tiny_run, tmp_path, changes, said):
    model = rewritten(tiny_run / "best.safetensors", tmp_path / "bad.safetensors", **changes)
    assert said in refused("eval", model, "--episodes", 1)


def test_files_that_are_no_models_are_refused(refused, tiny_run, tmp_path):
    whole = (tiny_run / "best.safetensors").read_bytes()
    for length in (0, 5, 200, len(whole) - 1):
        (tmp_path / "cut.safetensors").write_bytes(whole[:length])
        assert "cut off" in refused("eval", tmp_path / "cut.safetensors")
    save_file({"weight": np.zeros(3)}, tmp_path / "foreign.safetensors")
    assert "did not make it" in refused("eval", tmp_path / "foreign.safetensors")
    assert "is a zip file" in refused("watch", shutil.make_archive(tmp_path / "model", "zip", tiny_run))
    torch.save({}, tmp_path / "old.pth")
    assert "can run any code" in refused("eval", tmp_path / "old.pth")


def test_a_run_from_a_newer_format_says_to_upgrade(refused, tiny_run, tmp_path):
    config = shutil.copytree(tiny_run, tmp_path / "run") / "config.toml"
    config.write_text(config.read_text().replace("format = 2", "format = 3\nnovelty = 1\n[table]"))
    assert "Upgrade" in refused("train", "--headless", "--resume", config.parent)
    assert "Upgrade" in refused("plot", config.parent, "--out", tmp_path / "a.png")
