import errno
import os
import random
import shutil
import signal
import time
from contextlib import suppress

import numpy as np
import psutil
import pytest
from conftest import TINY, TINY_FLAGS, wait_until
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from safetensors.numpy import load_file

import arcade_dqn
from arcade_dqn.runs import archive, metrics
from arcade_dqn.runs.checkpoints import Checkpoints
from arcade_dqn.runs.metrics import Episode, Follower, Status
from arcade_dqn.runs.run_folder import RunFolder
from arcade_dqn.training.clock import Clock
from arcade_dqn.training.loop import Loop


def curve(run):
    lines = Follower(run.metrics).read()[0]
    return [(line.episode, line.step, line.score) for line in lines if isinstance(line, Episode)]


def checkpoints(run):
    return sorted((run.path / "checkpoints").glob("*.zip"))


@pytest.fixture
def run(tiny_run, tmp_path):
    return RunFolder(shutil.copytree(tiny_run, tmp_path / "run"))


def test_a_run_that_is_killed_again_and_again_ends_as_an_unbroken_one(spawn, tmp_path):
    unbroken = RunFolder(arcade_dqn.train(out=tmp_path / "unbroken", steps=6000, **TINY))
    run, chance = RunFolder(tmp_path / "killed"), random.Random(0)
    flags = ["--out", run.path, "--steps", 6000, *TINY_FLAGS, "--workers=1", "--checkpoint-seconds=0.1"]
    for _ in range(3):
        before, trainer = checkpoints(run), spawn("train", "--headless", *flags)
        wait_until(lambda before=before: checkpoints(run) != before)
        workers = psutil.Process(trainer.pid).children()
        time.sleep(chance.uniform(0, 0.3))
        trainer.kill()
        trainer.communicate()  # ends only when the worker has let go of the pipe too
        assert workers and run.status().label == "interrupted"
        flags = ["--resume", run.path]
    arcade_dqn.train(resume=run.path)
    assert curve(run) == curve(unbroken)
    for model in ("last", "best"):
        ours, theirs = load_file(getattr(run, model)), load_file(getattr(unbroken, model))
        assert all(np.array_equal(ours[name], theirs[name]) for name in theirs)


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM, "file"])
def test_a_stop_saves_and_a_second_trainer_is_kept_out(spawn, cli, tmp_path, how):
    run = RunFolder(tmp_path / "run")
    trainer = spawn(
        "train", "--headless", "--out", run.path, "--minutes=5", *TINY_FLAGS, "--workers=1", process_group=0
    )
    wait_until(lambda: run.status() and run.status().step)
    assert "Another trainer" in cli("train", "--headless", "--resume", run.path)[2]
    if how == "file":
        run.stop_request.touch()
    else:
        os.killpg(trainer.pid, how)
    assert "Traceback" not in trainer.communicate()[1] and trainer.returncode == 130 * (how == signal.SIGINT)
    assert run.status().state == "stopped" and run.plot.exists() and not run.stop_request.exists()
    assert run.checkpoints.load()[0]["loop"]["step"] == run.status().step


def test_a_trainer_on_another_machine_keeps_the_folder_until_it_falls_silent(run):
    metrics.append(run.metrics, [Status(state="running", host="colab")])
    with pytest.raises(arcade_dqn.ArcadeError, match="on colab"):
        arcade_dqn.train(resume=run.path, steps=1600)
    metrics.append(run.metrics, [Status(state="running", host="colab", time=time.time() - 60)])
    arcade_dqn.train(resume=run.path, steps=1600)
    assert run.status().step == 1600


def test_a_long_runs_games_all_turn_sticky(tmp_path):
    def chances():
        return [each["game"]["sticky"] for each in run.checkpoints.load()[0]["loop"]["games"]]

    run = RunFolder(
        arcade_dqn.train(
            out=tmp_path / "run", steps=80, late_steps=100, sticky_games=0.5, late_sticky=True, **TINY
        )
    )
    assert chances() == [0, 0.25, 0, 0.25]
    arcade_dqn.train(resume=run.path, steps=120)
    assert chances() == [0.25] * 4


def test_a_finished_run_goes_on_only_with_more_budget(cli, run):
    before, config = curve(run), run.config.read_text()
    assert "has used its budget" in cli("train", "--headless", "--resume", run.path, "--steps", 100)[2]
    assert "keeps that" in cli("train", "--headless", "--resume", run.path, "--gamma", 0.5)[2]
    assert (curve(run), run.config.read_text()) == (before, config)
    arcade_dqn.train(resume=run.path, steps=8000)
    assert curve(run)[:12] == before and [episode for episode, *_ in curve(run)] == list(range(1, 81))
    epsilons = [line.epsilon for line in Follower(run.metrics).read()[0]]
    assert epsilons == sorted(epsilons, reverse=True), "it must not start to explore again"


@pytest.mark.parametrize(
    "damage", [lambda b: b"", lambda b: b[: len(b) // 2], lambda b: b[:9000] + bytes(50) + b[9050:]]
)
def test_a_damaged_checkpoint_gives_way_to_the_one_before(cli, run, damage):
    arcade_dqn.train(resume=run.path, steps=1600)
    newest = checkpoints(run)[-1]
    newest.write_bytes(damage(newest.read_bytes()))
    run.metrics.write_bytes(run.metrics.read_bytes()[:700])  # Drive cuts files short too
    _, _, err = cli("train", "--headless", "--resume", run.path, "--steps", 2000)
    assert f"{newest.name} is damaged" in err and "Resumed at step 1,200" in err
    assert [episode for episode, *_ in curve(run)] == list(range(1, 21))


def test_with_no_whole_checkpoint_nothing_is_thrown_away(cli, run):
    before, best = curve(run), run.best.read_bytes()
    checkpoints(run)[0].write_bytes(b"")
    code, _, err = cli("train", "--headless", "--resume", run.path, "--steps", 2000)
    assert code == 2 and "can't go on" in err and (curve(run), run.best.read_bytes()) == (before, best)


def test_lost_checkpoints_never_start_a_run_over(cli, run):
    before = curve(run)
    shutil.rmtree(run.path / "checkpoints")
    code, _, err = cli("train", "--headless", "--resume", run.path, "--steps", 2000)
    assert code == 2 and "no checkpoint" in err and curve(run) == before


def test_an_edited_config_cannot_change_the_experiment(cli, run):
    run.config.write_text(run.config.read_text().replace("late_gamma = 0.997", "late_gamma = 0.5"))
    code, _, err = cli("train", "--headless", "--resume", run.path, "--steps", 2000)
    assert code == 2 and "was started with late_gamma = 0.997" in err and run.status().state == "finished"


def weights_in(run):
    return {load_file(path)["head.weight"].tobytes() for path in run.path.rglob("*.safetensors")}


def files_of(run):
    return {
        path: path.read_bytes() for path in run.path.rglob("*.*") if path.is_file() and path.name != ".lock"
    }


@pytest.mark.parametrize(
    "lost", [["checkpoints", "last.safetensors"], ["checkpoints", "last.safetensors", "snapshots"]]
)
def test_a_run_that_was_thinned_out_is_refused_untouched(cli, run, lost):
    for path in (run.path / name for name in lost):
        shutil.rmtree(path) if path.is_dir() else path.unlink()
    before = files_of(run)
    assert "--start-from" in cli("train", "--headless", "--resume", run.path, "--steps", 2000)[2]
    assert files_of(run) == before


@given(
    st.sets(st.sampled_from(["checkpoints", "newest", "snapshots", "best.*", "last.*", "*.toml", "*.jsonl"]))
)
@settings(max_examples=12, suppress_health_check=list(HealthCheck))
def test_whatever_is_missing_no_model_and_no_score_is_lost(longer_run, tmp_path_factory, lost):
    run = RunFolder(shutil.copytree(longer_run, tmp_path_factory.mktemp("lost") / "run"))
    newest = checkpoints(run)[-1]
    for path in [newest] * ("newest" in lost) + [path for name in lost for path in run.path.glob(name)]:
        shutil.rmtree(path) if path.is_dir() else path.unlink()
    models, scores = weights_in(run), curve(run)
    with suppress(arcade_dqn.ArcadeError):
        arcade_dqn.train(resume=run.path, steps=2000)
        assert [episode for episode, *_ in curve(run)] == list(range(1, 21))
    if "checkpoints" not in lost and not lost >= {"*.toml", "*.jsonl"}:
        assert run.status().step == 2000
    assert models <= weights_in(run)
    assert any(
        curve(RunFolder(folder))[: len(scores)] == scores
        for folder in (run.path, *run.path.glob("superseded/*"))
    )


@pytest.fixture(scope="module")
def longer_run(tiny_run, tmp_path_factory):
    return arcade_dqn.train(
        resume=shutil.copytree(tiny_run, tmp_path_factory.mktemp("longer") / "run"), steps=1600
    )


def test_a_stopped_run_is_left_as_it_is_by_a_budget_that_it_has_passed(cli, run):
    metrics.append(run.metrics, [run.status().model_copy(update={"state": "stopped"})])
    before = files_of(run)
    assert "left as it is" in cli("train", "--headless", "--resume", run.path, "--steps", 500)[2]
    assert files_of(run) == before


def test_a_slow_disk_leaves_most_of_the_time_to_training(tmp_path, monkeypatch):
    """By a made-up clock, on which a step takes 0.01 s and a checkpoint 2."""
    now, saves, save, advance = [0.0], [], Checkpoints.save, Loop.advance
    monkeypatch.setattr(Clock, "seconds", property(lambda _: now[0] + 2 * len(saves)))
    monkeypatch.setattr(Checkpoints, "save", lambda *given: saves.append(save(*given)))
    monkeypatch.setattr(Loop, "advance", lambda *given: now.insert(0, now[0] + 0.01) or advance(*given))
    arcade_dqn.train("cliff-q", steps=24_000, checkpoint_seconds=1, out=tmp_path / "run")
    assert len(saves) > 2 and now[0] > 2.5 * 2 * len(saves)


def test_a_large_array_is_read_back_in_pieces(tmp_path, monkeypatch):
    monkeypatch.setattr(archive, "PIECE_BYTES", 1000)
    frames = np.arange(6000, dtype=np.float32).reshape(500, 3, 4)
    archive.write_archive(tmp_path / "a.zip", {"frames": frames})
    stored = archive.read_archive(tmp_path / "a.zip")["frames"]
    pieces = [*archive.pieces(stored)]
    assert len(pieces) == 24 and all(np.array_equal(frames[rows], piece) for rows, piece in pieces)
    assert np.array_equal(stored, frames)


@pytest.mark.parametrize("number", [errno.ENOSYS, errno.ENOLCK, errno.EOPNOTSUPP])
def test_it_trains_on_a_drive_without_locks(tmp_path, monkeypatch, number):
    def flock(*_):
        raise OSError(number, os.strerror(number))

    monkeypatch.setattr("fcntl.flock", flock)
    run = RunFolder(
        arcade_dqn.train(resume=arcade_dqn.train("cliff-q", steps=80, out=tmp_path / "run"), steps=160)
    )
    assert run.status().step == 160
    metrics.append(run.metrics, [Status(state="running", pid=os.getppid())])
    with pytest.raises(arcade_dqn.ArcadeError, match="Another trainer"):
        arcade_dqn.train(resume=run.path, steps=320)


def test_a_full_disk_stops_the_run_and_spares_its_checkpoint(cli, run, monkeypatch):
    def full(*_, **__):
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(np.lib.format, "write_array", full)
        code, _, err = cli("train", "--headless", "--resume", run.path, "--steps", 1600)
    assert code == 2 and "disk is full" in err and "disk is full" in run.status().error
    assert "Resumed at step 1,200" in cli("train", "--headless", "--resume", run.path)[2]
    assert len(curve(run)) == 16


def test_a_follower_waits_for_whole_lines_and_notices_a_rewrite(tmp_path):
    path, line = tmp_path / "metrics.jsonl", '{{"episode": {}, "step": 1, "seconds": 1, "score": 0}}\n'.format
    follower = Follower(path)

    def after_writing(text):
        path.write_text(text)
        lines, rewritten = follower.read()
        return [line.episode for line in lines], rewritten

    assert after_writing(line(1) + line(2)[:9]) == ([1], False)
    assert after_writing(line(1) + line(2) + "\0\0\n") == ([2], False)
    assert after_writing(line(1) + line(7) + line(8)) == ([1, 7, 8], True)
