from contextlib import suppress

import pytest
from conftest import settings_for

from arcade_dqn import machine
from arcade_dqn.envs.registry import DEFAULT
from arcade_dqn.errors import ArcadeError
from arcade_dqn.launch.cores import share_cores
from arcade_dqn.launch.request import in_use, make_request
from arcade_dqn.settings.presets import presets
from arcade_dqn.settings.run import FIELDS

CLEAN = 'steps = 100000\nlearning_rate = 0.001\ndevice = "cpu"\nhidden = [64, 32]\ndouble = true\n'


@pytest.fixture
def read(tmp_path):
    def from_file(content, **flags):
        (tmp_path / "my.toml").write_bytes(content if isinstance(content, bytes) else content.encode())
        return make_request(flags, tmp_path / "my.toml").settings

    return from_file


@pytest.mark.parametrize(
    "typed",
    [
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        "\ufeff" + CLEAN,
        CLEAN.strip(),
        CLEAN.replace("learning_rate", "Learning-Rate").replace("cpu", "CPU").replace("steps", "STEPS"),
        CLEAN.replace("100000", "1e5"),
        CLEAN.replace("100000", '"1e5"'),
        CLEAN.replace("100000", "100_000  # a comment"),
        CLEAN.replace("[64, 32]", '"64, 32"'),
    ],
)
def test_a_file_as_people_type_it_gives_the_same_run(read, typed):
    settings = read(typed)
    assert tuple(map(settings.flat().get, ("steps", "minutes", "hidden", "learning_rate"))) == (
        100_000,
        0,
        (64, 32),
        0.001,
    )
    assert settings == read(CLEAN)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("gamma = 0,99", "without a comma"),
        ('gamma = "0,99"', "without a comma"),
        ("steps = 100,000", "without a comma"),
        ("steps = 100.000", "whole number"),
        ("steps = 1.5", "integer"),
        ("steps = true", "number"),
        ("double = True", "lower case"),
        ("device = cpu", "quotes"),
        ("gama = 0.9", "Did you mean 'gamma'"),
        ("gamma = 1.5", "less than or equal to 1"),
        ("gamma = nan", "gamma can't be nan"),
        ("loss = 'cubed'", "one of huber, squared, histogram"),
        ("optimism = 1", "no effect with learner = dqn"),
        ("Seed = 2", "set twice"),
        ("seed = 2", "set twice"),
        ("[train]", "sections"),
        ('preset = "ping"', "Did you mean 'pong'"),
    ],
)
def test_a_doubtful_line_is_named_with_its_cause(read, line, cause):
    with pytest.raises(ArcadeError, match=f"my.toml, line 2: .*{cause}"):
        read(f"seed = 1\n{line}\n")


def test_an_empty_file_or_another_encoding_is_named(read):
    with pytest.raises(ArcadeError, match="holds no settings"):
        read("")
    with pytest.raises(ArcadeError, match="UTF-8"):
        read(CLEAN.encode("utf-16"))


def test_flags_win_over_the_file_and_a_budget_replaces_a_budget(read):
    values = read(
        "seed = 1\nsteps = 5\ngamma = 0.5\nvalue_bins = 51", seed="2", episodes="7", loss="squared"
    ).flat()
    assert [*map(values.get, ("seed", "gamma", "steps", "episodes", "minutes"))] == [2, 0.5, 0, 7, 0]
    assert values["loss"] == "squared" and "value_bins" not in values


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ({"gamma": 0.9}, {"late_gamma": 0}),
        ({"gamma": 0.9, "late_gamma": 0.95}, {"late_gamma": 0.95}),
        ({"loss": "squared"}, {"loss": "squared", "value_bins": None}),
        ({"value_bins": 0}, {"loss": "huber"}),
        ({"preset": "banana", "value_bins": 0}, {"loss": "squared"}),
        ({"env": "cartpole", "value_bins": 31}, {"loss": "histogram", "value_range": 0}),
        ({"return_ends": "game"}, {"value_range": 0}),
        ({"preset": "selfplay", "sticky": 0.1}, {"sticky_games": 1, "late_sticky": False}),
        ({"epsilon_steps": 10**6}, {"epsilon_share": 0}),
        ({"preset": "banana", "epsilon_steps": 500}, {"epsilon_schedule": "linear", "epsilon_decay": None}),
        ({"epsilon_decay": 0.9}, {"epsilon_schedule": "decay", "epsilon_steps": None}),
        ({"env": "FrozenLake-v1", "learner": "DQN"}, {"preset": "vector"}),
        ({"env": "cartpole", "sticky": 0, "env_arg": "sutton_barto_reward=TRUE"}, {"sticky": None}),
    ],
)
def test_a_preset_makes_way_for_what_is_given(given, expected):
    values = in_use(settings_for(given))
    assert {name: values.get(name) for name in expected} == expected


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"loss": "squared", "value_bins": 31}, "value_bins has no effect with loss = squared"),
        ({"epsilon_decay": 0.9, "epsilon_steps": 9}, "no effect with epsilon_schedule"),
        ({"env": "cartpole", "value_range": 5}, "no effect with loss = huber"),
        ({"env": "cartpole", "sticky": 0.25}, "no effect with env = CartPole-v1"),
        ({"env": "cartpole", "mode": 0}, "mode has no effect"),
        ({"env": "cartpole", "height": 20}, "no effect with picture = False"),
        ({"env": "cartpole", "return_ends": "life"}, "only Atari games count lives"),
        ({"env": "cartpole", "env_arg": "speed=3"}, "unexpected keyword argument 'speed'"),
        ({"env": "breakout", "env_arg": "frameskip=2"}, "Give --frame-skip"),
        ({"env": "breakout", "mode": 3}, "mode can't be 3"),
        ({"env": "breakout", "observation": "ram", "width": 20}, "no effect with observation = ram"),
        ({"preset": "classic", "weight_exponent": 0.5}, "no effect with priority_exponent = 0"),
        ({"preset": "cliff-q", "hidden": 64}, "no effect with learner = q-learning"),
        ({"preset": "cliff-q", "learner": "dqn"}, "give --env CliffWalking-v1"),
        ({"preset": "frozenlake-plan", "learning_rate": 0.5}, "no effect with learner"),
        ({"preset": "teach-banana", "choices": 50}, "no effect with teacher = person"),
        ({"games": 2, "workers": 3}, "can't keep 3 workers busy"),
    ],
)
def test_a_setting_that_would_be_ignored_is_refused(given, cause):
    with pytest.raises(ArcadeError, match=cause):
        settings_for(given)


@pytest.mark.parametrize("preset", ["pong", "vector", "cliff-q", "banana", "teach-banana"])
def test_any_number_is_either_in_use_or_refused(preset):
    for name in (name for name, field in FIELDS.items() if type(field.default) in (int, float)):
        value = 5 if isinstance(FIELDS[name].default, int) else 0.375
        with suppress(ArcadeError):
            assert in_use(settings_for({"preset": preset, name: value}))[name] == value


@pytest.mark.parametrize("name", presets())
def test_a_printed_preset_is_a_settings_file(cli, read, name):
    assert name in cli("presets")[1]
    assert in_use(read(cli("presets", name)[1])) == in_use(settings_for({"preset": name}))


@pytest.mark.parametrize(
    ("device", "cores", "expected"),
    [
        ("cpu", 1, (0, 1)),
        ("cpu", 2, (1, 1)),
        ("cpu", 16, (10, 6)),
        ("cuda", 2, (2, 1)),
        ("cuda", 16, (16, 6)),
    ],
)
def test_workers_and_threads_suit_the_machine(device, cores, expected, nvidia_smi):
    nvidia_smi("GPU-a, 7.5, 590.2, Tesla T4")
    assert share_cores(settings_for({"device": device}), DEFAULT, cores) == expected
    assert settings_for({"preset": "classic"}).rules.games == 4


@pytest.mark.parametrize(("limit", "cores"), [("max 100000", 16), ("200000 100000", 2), ("30000 100000", 1)])
def test_a_containers_limit_counts(tmp_path, monkeypatch, limit, cores):
    (tmp_path / "cpu.max").write_text(limit)
    monkeypatch.setattr(machine, "_CGROUP", tmp_path)
    monkeypatch.setattr(machine.os, "process_cpu_count", lambda: 16)
    assert machine.usable_cores() == cores
