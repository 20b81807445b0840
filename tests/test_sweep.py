import shutil

from arcade_dqn.runs.library import find_runs

QUICK = ["--preset", "cliff-q", "--steps", 4000]


def test_a_sweep_runs_what_is_missing(cli, refused, tmp_path):
    sweep = [
        "sweep",
        "--out",
        tmp_path / "s",
        *QUICK,
        "--seeds",
        1,
        2,
        "--vary",
        "learner",
        "q-learning",
        "SARSA",
    ]
    assert cli(*sweep)[0] == 0
    runs = find_runs(tmp_path / "s")
    assert [run.name for run in runs] == [
        f"learner={kind}_seed={n}" for kind in ("q-learning", "sarsa") for n in (1, 2)
    ]
    untouched = runs[1].metrics.read_bytes()
    shutil.rmtree(runs[0].path)
    assert "1 of 4 runs to do" in cli(*sweep)[2] and runs[1].metrics.read_bytes() == untouched
    assert "was started with gamma" in refused(*sweep, "--gamma", 0.5)


def test_a_failed_run_does_not_stop_the_others(cli, tmp_path):
    flags = [
        "--env",
        "cartpole",
        "--steps",
        200,
        "--seed",
        0,
        "--jobs",
        1,
        "--vary",
        "replay_size",
        "1e10",
        "1000",
    ]
    code, _, err = cli("sweep", "--out", tmp_path / "s", *flags)
    assert code == 2 and "The replay needs" in err and "1 of 2 runs failed" in err
    assert [run.status().state for run in find_runs(tmp_path / "s")] == ["finished"]


def test_a_setting_that_is_varied_twice_gets_all_its_values(cli, refused, tmp_path):
    sweep = ["sweep", "--out", tmp_path / "s", *QUICK, "--seed", 0, "--vary", "gamma", 0.9]
    assert "both" in refused(*sweep, "--gamma", 0.5) and "both" in refused(*sweep, "--seeds", 1)
    cli(*sweep, "--vary", "Gamma", 0.99)
    assert [run.settings().learning.gamma for run in find_runs(tmp_path / "s")] == [0.99, 0.9]


def test_a_bad_value_is_refused_before_any_run_starts(refused, tmp_path):
    assert "gamma can't be 7" in refused("sweep", "--out", tmp_path / "s", *QUICK, "--vary", "gamma", 0.9, 7)
    assert not (tmp_path / "s").exists()
