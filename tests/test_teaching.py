import shutil

import numpy as np
import pygame
import pytest
import torch
from conftest import TINY, settings_for, wait_until
from safetensors.numpy import load_file

import arcade_dqn
from arcade_dqn.agents.dqn.hardware import Processor
from arcade_dqn.app.scenes.teach import CARDS, TeachScene
from arcade_dqn.envs.atari.emulator import grey
from arcade_dqn.envs.atari.env import WholeScreen
from arcade_dqn.envs.bananas.arena import Arenas
from arcade_dqn.envs.pool import Pool
from arcade_dqn.envs.registry import DEFAULT, game_of
from arcade_dqn.runs.library import bundled_model
from arcade_dqn.runs.model_file import read_card
from arcade_dqn.runs.run_folder import RunFolder
from arcade_dqn.teaching.choices import FIRST_CHOICES, Choices
from arcade_dqn.teaching.learner import TaughtDQN
from arcade_dqn.teaching.lesson import most_disputed
from arcade_dqn.teaching.reward_model import RewardModel, preference_loss
from arcade_dqn.teaching.reward_network import RewardEnsemble
from arcade_dqn.teaching.scripted_teacher import ScriptedTeacher

pytestmark = pytest.mark.xdist_group("they share a taught run")

CPU = torch.device("cpu")
QUICK_PONG = TINY | {"preset": "teach-pong", "max_episode_steps": 150, "warmup_steps": 1000, "choices": 12}


@pytest.fixture(scope="module")
def taught(tmp_path_factory):
    out = tmp_path_factory.mktemp("taught") / "run"
    return RunFolder(arcade_dqn.train(teacher="score", steps=1500, out=out, **QUICK_PONG))


def reward_model_of(run):
    settings = run.settings()
    game, scale = game_of(settings.game), settings.learner.network.input_scale
    model = RewardModel(
        RewardEnsemble(3, game.spaces(settings.view), scale, game.teachable.rays), CPU, seed=0
    )
    model.restore(run.checkpoints.load()[0]["teaching"]["model"])
    return model


def test_the_preference_loss_on_paper():
    lead, chosen = torch.tensor([0, np.log(3), np.log(3), -50]), torch.tensor([1, 1, 0.5, 1])
    expected = [np.log(2), -np.log(0.725), -np.log(0.725 * 0.275) / 2, -np.log(0.05)]
    assert preference_loss(lead + 7, torch.tensor(7), chosen).tolist() == pytest.approx(expected, abs=1e-5)


def test_it_asks_where_the_members_disagree_about_the_better_clip():
    assert set(most_disputed(np.array([[20.0, 40], [0, 0], [3, -3], [-1, 1]]))) == {2, 3}
    assert len(set(most_disputed(np.zeros((3, 2))))) == 2


@pytest.mark.parametrize(("rule", "answer"), [("score", "left"), ("opposite", "right"), ("rally", "right")])
def test_the_script_follows_its_rule_and_errs_one_time_in_ten(rule, answer):
    script = ScriptedTeacher(
        settings_for({"preset": "teach-pong", "teacher": rule}).teacher, np.random.default_rng(0)
    )
    answers = [script.choose(np.array([0, 1]), np.zeros(2)) for _ in range(2000)]
    assert answers.count(answer) == pytest.approx(1800, abs=40)
    assert [script.choices_due(progress) for progress in (0, 1)] == [100, 500]


@pytest.mark.slow
def test_choices_alone_teach_which_bananas_to_collect(tmp_path):
    """The blue ones, which the game's own reward would never teach."""
    run = RunFolder(arcade_dqn.train("teach-banana", teacher="opposite", steps=100_000, out=tmp_path / "run"))
    assert [choice.by for choice in Choices(run.path).standing().values()] == ["script"] * 200
    assert arcade_dqn.evaluate(run.path, episodes=32).mean < -4


def test_the_score_does_not_leak(taught, tmp_path, monkeypatch):
    """With the same choices, scrambling rewards and endings changes no weight."""
    receive, rng = Pool.receive, np.random.default_rng(0)

    def scrambled(pool):
        return receive(pool)._replace(
            rewards=rng.normal(size=pool.size), terminal=rng.random(pool.size) < 0.3
        )

    runs = [arcade_dqn.train(choices_from=taught.path, steps=3000, workers=0, out=tmp_path / "honest")]
    monkeypatch.setattr(Pool, "receive", scrambled)
    runs += [arcade_dqn.train(choices_from=taught.path, steps=3000, workers=0, out=tmp_path / "scrambled")]
    honest, other = (load_file(run / "best.safetensors")["head.weight"] for run in runs)
    untrained = load_file(RunFolder(runs[0]).snapshot(0))["head.weight"]
    assert np.array_equal(honest, other) and not np.array_equal(honest, untrained)
    assert Choices(runs[0]).standing() == Choices(taught.path).standing()


def test_the_replay_is_rewarded_by_the_model_as_it_is_now(taught):
    settings = taught.settings()
    learner = TaughtDQN(
        settings.learner, settings.rules, settings.view, DEFAULT.spaces(settings.view), Processor(CPU)
    )
    learner.restore(taught.checkpoints.load()[0]["loop"]["learner"])
    model = learner.reward_model = reward_model_of(taught)
    for _ in range(2):
        batch = learner.replay.sample()
        whole, rewards = batch.counted.all(1), learner.rewards(batch)
        frames = torch.stack([batch.inputs.frames[:, -1], batch.next_inputs.frames[:, -3]], dim=1)
        assert torch.allclose(
            rewards[whole, 0], model.rewards(frames, batch.actions[:, None])[whole, 0], atol=1e-6
        )
        assert rewards.any() and not batch.terminal.any() and not batch.rewards.any()
        model.network.heads.data *= -2


def test_a_taught_run_that_is_stopped_goes_on_as_the_same_run(tmp_path):
    values = {"teacher": "score", "steps": 4000, "choices": 40} | {
        "preset": "teach-banana",
        "warmup_steps": 1000,
    }
    whole = RunFolder(arcade_dqn.train(out=tmp_path / "whole", checkpoint_seconds=0.1, **values))
    again = RunFolder(shutil.copytree(whole.path, tmp_path / "again"))
    max((again.path / "checkpoints").iterdir()).unlink()
    again.metrics.write_bytes(b"")
    assert 0 < again.checkpoints.glance()["loop"]["step"] < 4000
    arcade_dqn.train(resume=again.path)
    assert np.array_equal(*(load_file(run.last)["head.weight"] for run in (whole, again)))
    assert Choices(again.path).standing() == Choices(whole.path).standing()


def test_a_clip_is_shown_as_the_agent_lived_it(taught):
    settings, stickiness = taught.settings(), set()
    for number in Choices(taught.path).asked():
        for clip in Choices(taught.path).pair(number)[1:] if len(stickiness) < 2 else ():
            screens = DEFAULT.film(settings.view, clip.start, clip.actions).screens
            assert np.array_equal(
                [WholeScreen(settings.view)(grey(s), None, None)[0] for s in screens[3::4]], clip.frames[1:]
            )
            stickiness.add(clip.start["sticky"])
    assert stickiness == {0, 0.25}


def test_choices_outlive_a_torn_line_and_a_damaged_pair(taught, tmp_path, cli):
    run = RunFolder(shutil.copytree(taught.path, tmp_path / "run"))
    with (run.path / "choices.jsonl").open("a") as file:
        file.write('{"pair": 3, "ans')
    Choices(run.path).answer(Choices(run.path).pair(1), "unsure", by="person")
    Choices(run.path).answer(Choices(run.path).pair(2), "undone", by="person")
    assert list(Choices(run.path).standing()) == [*range(3, 13), 1] and Choices(run.path).unanswered() == [2]
    (run.path / "pairs" / "000005.zip").write_bytes(b"cut off")
    code, _, said = cli("train", "--headless", "--resume", run.path, "--steps", 2000)
    assert code == 0 and "000005.zip is missing or damaged" in said and run.status().step >= 2000


def test_a_run_starts_from_a_model_and_keeps_its_path_off_the_card(tmp_path):
    small = {"games": 4, "workers": 0, "replay_size": 1000}
    run = RunFolder(
        arcade_dqn.train("teach-pong", start_from="champion", steps=8, out=tmp_path / "r", **small)
    )
    assert np.array_equal(*(load_file(path)["head.weight"] for path in (run.best, bundled_model("champion"))))
    assert read_card(run.best).training.settings["start_from"] == "champion.safetensors"


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--env cartpole --teacher score", "Teaching needs Bananas or Pong"),
        ("--preset classic --teacher score", "score cut out of the picture"),
        ("--start-from champion --hidden 64", "needs hidden = (256, 256)"),
        ("--start-from chapmion", "Did you mean 'champion'"),
        ("--choices-from TINY", "holds no choices"),
        ("--choices-from TAUGHT --clip-steps 10", "needs clip_steps = 30"),
        ("--choices-from TAUGHT --teacher game", "no effect with teacher = game"),
    ],
)
def test_what_cannot_be_taught_is_refused(refused, taught, tiny_run, flags, cause):
    words = [{"TINY": tiny_run, "TAUGHT": taught.path}.get(word, word) for word in flags.split()]
    assert cause in refused("train", "--headless", *words)


def yellow_in(clip):
    """What a person would see: the clip played again."""
    arenas = Arenas(1)
    arenas.restore(0, clip.start)
    return sum(arenas.step(action)[0] for action in clip.actions[:, None])


def test_the_reward_model_follows_votes_cast_in_the_window(user):
    user.click("TEACH")
    user.scene.model.value = bundled_model("banana")
    user.click("START")
    scene, (job,) = user.scene, user.window.jobs
    assert isinstance(scene, TeachScene)

    def next_pair():
        user.wait_for(lambda: scene.showing)
        return scene.showing.pair

    first = next_pair()
    user.click(CARDS["right"].center)
    assert Choices(job.run.path).standing()[first.number].answer == "right", "it is on the disk at once"
    user.press("u")
    assert next_pair().number == first.number and not Choices(job.run.path).standing()
    user.press("down")
    user.wait_for(lambda: job.run.status().step and not job.run.status().steps_per_second)
    waited_at = job.run.status().step

    leads = {}
    while np.count_nonzero(list(leads.values())) < 3 * FIRST_CHOICES:  # this person dislikes yellow
        pair = next_pair()
        leads[pair.number] = lead = yellow_in(pair.right) - yellow_in(pair.left)
        user.press("left" if lead > 0 else "right" if lead < 0 else "up")
    user.wait_for(lambda: job.run.status().step > waited_at + 10_000)
    user.send(pygame.QUIT)
    user.wait(1)
    user.click("Stop it and quit")
    user.wait_for(lambda: not user.window.scenes)

    model = reward_model_of(job.run)
    agreed = []
    for number, lead in leads.items():
        _, *clips = Choices(job.run.path).pair(number)
        left, right = (model.opinions(clip.frames[None], clip.actions[None]).sum() for clip in clips)
        agreed += [(left > right) == (lead > 0)] * bool(lead)
    assert np.mean(agreed) > 0.8


@pytest.mark.parametrize("screen", ["TEACH", "TRAIN"])
def test_every_game_and_preset_on_a_form_can_be_shown(user, screen):
    user.click(screen)
    first, minutes = getattr(user.scene, "preset", user.scene.widgets.all[0]), user.scene.minutes
    for _ in list(first.options):
        user.click((first.box.right - 5, first.box.centery))
        assert minutes.value in minutes.options


def test_undo_goes_back_past_a_damaged_pair_and_leaves_a_scripts_choices(taught, tmp_path):
    choices = Choices(shutil.copytree(taught.path, tmp_path / "run"))
    for number in (3, 1):
        choices.answer(choices.pair(number), "equal", by="person")
    (tmp_path / "run" / "pairs" / "000001.zip").write_bytes(b"cut off")
    assert [choices.undo() for _ in range(3)] == [1, 3, None]
    assert choices.unanswered() == [1, 3]


def test_choices_survive_a_kill(spawn, tmp_path):
    run = RunFolder(tmp_path / "run")
    trainer = spawn("train", "--headless", "--preset=teach-banana", "--warmup-steps=2000", "--out", run.path)
    for _ in range(FIRST_CHOICES):
        wait_until(Choices(run.path).unanswered)
        Choices(run.path).answer(
            Choices(run.path).pair(Choices(run.path).unanswered()[0]), "left", by="person"
        )
    trainer.kill()
    trainer.wait()
    made = Choices(run.path).standing()
    arcade_dqn.train(resume=run.path, steps=4000)
    assert Choices(run.path).standing() == made and run.status().state == "finished" and run.status().loss
