import json

import pytest
from conftest import settings_for

from arcade_dqn.app.scenes.compare import COLOURS, PLOT, CompareScene
from arcade_dqn.launch.request import in_use
from arcade_dqn.runs import figure
from arcade_dqn.runs.comparison import experiments
from arcade_dqn.runs.curves import Curves
from arcade_dqn.runs.run_folder import RunFolder


@pytest.fixture
def run(tmp_path):
    def scoring(name, score, **settings):
        run = RunFolder(tmp_path / name)
        run.path.mkdir(parents=True)
        run.write_settings(in_use(settings_for({"preset": "cliff-q"} | settings)))
        lines = [{"episode": n, "step": 10 * n, "seconds": n, "score": score} for n in range(1, 6)]
        run.metrics.write_text("".join(json.dumps(line) + "\n" for line in lines))
        return Curves.of(run)

    return scoring


def labels(runs, colours=10):
    return [each.label for each in experiments(runs, colours)]


def test_two_runs_of_one_setting_are_each_seen_and_named(run, user):
    runs = [run("monday", 1, seed=1), run("tuesday", 2, seed=2)]
    table = figure.draw_figure(runs).axes[1]
    assert [text.get_text() for text in table.texts] == ["final score", "1", "monday", "2", "tuesday"]

    user.window.push(CompareScene(user.window, [curves.run for curves in runs]))
    user.wait_for(lambda: "tuesday" in user.reads())
    plot = user.window.painter.surface.subsurface(user.window.painter.pixels(PLOT))
    assert set(COLOURS[:2]) <= {plot.get_at((400, y))[:3] for y in range(plot.height)}


def test_the_seeds_of_a_sweep_are_a_mean_and_a_band(run, cli, tmp_path):
    kinds, scores = ("q-learning", "sarsa"), (1, 2, 6)
    runs = [run(f"s/learner={kind}_seed={n}", n, learner=kind, seed=n) for kind in kinds for n in scores]
    first, second = experiments(runs)
    assert (first.label, second.differences) == ("learner q-learning (3 seeds)", {"learner": "sarsa"})
    band = first.band("episodes")
    assert (band.lowest[0], band.mean[0], band.highest[0], first.final()) == (1, 3, 6, 3)
    assert cli("plot", tmp_path / "s", "--out", tmp_path / "a.svg")[0] == 0
    assert "learner sarsa (3 seeds)" in (tmp_path / "a.svg").read_text()


def test_two_sweeps_and_namesakes_stay_apart(run):
    sweeps = [run(f"{sweep}/seed={n}", n, seed=n) for sweep in ("before", "after") for n in (0, 1)]
    assert labels(sweeps) == ["before (2 seeds)", "after (2 seeds)"]
    assert labels([run("east/run", 0), run("west/run", 0)]) == ["run (east)", "run (west)"]


def test_equal_settings_are_merged_when_colours_run_out(run):
    runs = [run("a", 1), run("b", 1), run("c", 1)]
    assert labels(runs, 3) == ["a", "b", "c"] and labels(runs, 2) == ["a and 2 like it"]


def test_of_many_settings_the_best_are_in_colour_and_each_has_a_row(run):
    runs = [run(f"gamma=0.{n}_seed=0", n, gamma=n / 100) for n in range(11, 25)]
    scores, table = figure.draw_figure(runs).axes
    coloured = {line.get_ydata()[0] for line in scores.lines if line.get_color() != figure.GREY}
    assert coloured == set(range(15, 25))
    rows = [text.get_text() for text in table.texts[2::2]]
    assert rows == [f"gamma {n / 100}" for n in range(24, 10, -1)]


def test_learners_with_different_settings_and_a_run_with_no_score_are_compared(run):
    runs = [run("table", 1), run("network", 1, preset="vector")]
    runs[0].run.metrics.write_text("")
    runs[0] = Curves.of(runs[0].run)
    table, network = experiments(runs)
    assert table.differences.keys() == network.differences.keys() and table.final() is None
    assert "learner=dqn" in " ".join(text.get_text() for text in figure.draw_figure(runs).axes[1].texts)
