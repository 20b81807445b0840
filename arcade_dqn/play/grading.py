"""Scores for a whole class: every model plays the same games."""

import math
import os
from collections.abc import Callable, Sequence
from statistics import stdev
from typing import NamedTuple

import numpy as np

from arcade_dqn.agents import own_networks
from arcade_dqn.errors import ArcadeError, explain
from arcade_dqn.machine import CORES_VARIABLE, usable_cores
from arcade_dqn.play.crew import crew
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


def _score(order: tuple) -> Evaluation | str:
    """Or else what went wrong."""
    model, episodes, sticky, seed, limit = order
    try:
        return evaluate(model, episodes, sticky, seed, max_episode_steps=limit)
    except (ArcadeError, OSError) as error:
        return explain(error)


class Grader:
    """In a worker. A model on each core is quicker than one on all, whose games wait for each other."""

    play = staticmethod(_score)

    def __init__(self, networks: Sequence[str]) -> None:
        own_networks.offer(networks[::-1])
        os.environ[CORES_VARIABLE] = "1"

    def close(self) -> None:
        pass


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
    orders = [(player.model, episodes, sticky, seed, limit) for player in players]
    is_shared_out = bool(field.game and field.game.is_slow and len(players) >= usable_cores() > 1)
    with crew(Grader, usable_cores() * is_shared_out) as play_all:
        outcomes = play_all(orders) if is_shared_out else map(_score, orders)
        for done, (player, outcome) in enumerate(zip(players, outcomes, strict=True), 1):
            if isinstance(outcome, str):
                failures[player.weights] = reason(player, ArcadeError(outcome))
            else:
                results[player.weights] = outcome
            on_progress(done * episodes, len(players) * episodes)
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
