"""Scores for a whole class: every model plays the same games."""

import math
from collections.abc import Callable
from statistics import stdev
from typing import NamedTuple

import numpy as np

from arcade_dqn.errors import ArcadeError
from arcade_dqn.play.entrants import Field, reason
from arcade_dqn.play.evaluation import Evaluation, check_options, evaluate
from arcade_dqn.settings.environment import Rules


class Grade(NamedTuple):
    """A row of the table. The mean of very many games lies from `low` to `high`, 95 times in 100."""

    name: str
    mean: float | None = None
    low: float | None = None
    high: float | None = None
    std: float | None = None
    games: int | None = None
    steps_trained: int | None = None
    note: str = ""


def student_t(degrees: int, share: float = 0.95) -> float:
    """How many standard errors either side hold this share of Student's t. As an angle, it is cos^(n-1)."""
    angles = np.linspace(0, math.pi / 2, 200_001)
    mass = np.cumsum(np.cos(angles) ** (degrees - 1))
    return math.sqrt(degrees) * math.tan(np.interp(share * mass[-1], mass, angles))


def grade(
    field: Field,
    episodes: int,
    sticky: float | None,
    seed: int,
    max_episode_steps: int | None,
    on_progress: Callable[[int, int], None],
) -> list[Grade]:
    """The best first, and last those that could not play."""
    limit = max_episode_steps or Rules().max_episode_steps  # a hand-in's own would be its own to choose
    check_options(field.game, episodes, sticky, seed, max_episode_steps)
    players, results, failures = field.players, dict[str, Evaluation](), {}
    for number, player in enumerate(players):

        def show(finished: int, before: int = number * episodes) -> None:
            on_progress(before + finished, len(players) * episodes)

        try:
            results[player.weights] = evaluate(player.model, episodes, sticky, seed, show, limit)
        except (ArcadeError, OSError) as error:
            failures[player.weights] = reason(player, error)
    grades = []
    for each in field.hand_ins:
        if problem := each.problem or failures.get(each.weights):
            grades.append(Grade(each.name, note=problem))
            continue
        result, ends = results[each.weights], [None, None]
        if episodes > 1:
            doubt = student_t(episodes - 1) * stdev(result.scores) / math.sqrt(episodes)
            ends = [result.mean - doubt, result.mean + doubt]  # type: ignore[list-item]
        notes = each.notes + [f"{result.cut_off} games were cut off at {limit:,} steps."] * bool(
            result.cut_off
        )
        assert each.card
        figures = (
            None if figure is None else round(figure, 4) for figure in (result.mean, *ends, result.std)
        )
        grades.append(Grade(each.name, *figures, episodes, each.card.training.step, " ".join(notes)))  # type: ignore
    return sorted(grades, key=lambda each: math.inf if each.mean is None else -each.mean)
