"""Greedy games, played side by side on all cores."""

from __future__ import annotations

from collections.abc import Callable, Generator, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean, pstdev

import numpy as np

from arcade_dqn.config.machine import usable_cores
from arcade_dqn.config.settings import Rules
from arcade_dqn.envs.catalog import rom_of
from arcade_dqn.envs.game_group import REST
from arcade_dqn.envs.history import History
from arcade_dqn.envs.pool import GamePool
from arcade_dqn.envs.serving import Server
from arcade_dqn.errors import ArcadeError
from arcade_dqn.play.agent import playable_card
from arcade_dqn.store.library import Source, find_model

MOST_GAMES_AT_ONCE = 32
MOST_EPISODES = 1_000_000


class Trial:
    """Models of one design play `episodes` games in all, each model in its own share of the slots.

    Each slot has a fixed quota. Taking the first games to finish would favour short ones.
    """

    def __init__(
        self, models: Sequence[Path], rules: Rules, seed: int, episodes: int, noops: Sequence[int] = ()
    ) -> None:
        """`noops` gives each Atari slot its idle frames, in place of a random number."""
        self._models, self._rules, self._seed, self._noops = models, rules, seed, noops
        self.playing = list(range(len(models)))  # a model that is taken out of this stops where it is
        self.scores = np.zeros(episodes)
        self.won, self.lost = np.zeros(rules.games), np.zeros(rules.games)
        self.finished = 0

    def play(self) -> Generator[None]:
        """Yields after each step."""
        card, slots = playable_card(self._models[0]), self._rules.games
        view, server = card.view, Server(card.env, card.actions)
        cores = usable_cores()
        workers = min(cores, slots // 2) if cores > 1 and rom_of(self._rules.env) else 0
        with GamePool(self._rules, view, self._seed, workers) as pool:
            # Imported here, so that torch loads while the workers start their emulators.
            from arcade_dqn.deep.hardware import computing_with
            from arcade_dqn.deep.policy import load_policy

            policies = [load_policy(model)[0] for model in self._models]
            shares = np.array_split(np.arange(slots), len(policies))
            if self._noops:
                pool.fix_noops(self._noops)
            history = History(view, pool.first_frames())
            episode = np.arange(slots)  # the one that each slot is playing
            with computing_with(threads=1):
                while (playing := episode < len(self.scores)).any():
                    actions = np.full(slots, REST)
                    for model in self.playing:
                        own = shares[model]
                        actions[own] = policies[model].best_actions(history.frames[own], history.actions[own])
                    playing &= actions != REST
                    actions = server(actions.clip(0))
                    pool.send(np.where(playing, actions, REST))
                    steps = pool.receive()
                    history.push(actions, steps.frames, steps.restarted)
                    self.scores[episode[playing]] += steps.rewards[playing]
                    self.won += steps.rewards > 0
                    self.lost += steps.rewards < 0
                    episode += steps.over * slots
                    self.finished += int(steps.over.sum())
                    yield


@dataclass(frozen=True)
class Evaluation:
    model: str
    env: str
    sticky: float
    seed: int
    scores: list[float]
    mean: float
    std: float


def evaluate(
    model: Source = "pong",
    episodes: int = 20,
    sticky: float = 0.0,
    seed: int = 0,
    on_progress: Callable[[int], None] | None = None,
) -> Evaluation:
    """Play whole greedy games, as `arcade-dqn eval` does. An Atari game starts after 1 to 30 no-ops."""
    if not 1 <= episodes <= MOST_EPISODES:
        raise ArcadeError(f"episodes can't be {episodes}: it should be from 1 to {MOST_EPISODES:,}.")
    if not 0 <= sticky <= 1:
        raise ArcadeError(f"sticky can't be {sticky}: it is a chance, from 0 to 1.")
    if seed < 0:
        raise ArcadeError(f"seed can't be {seed}: it should be 0 or more.")
    path = find_model(model)
    env = playable_card(path).env
    if sticky and not rom_of(env):
        raise ArcadeError(f"Sticky actions are for Atari games, and this model plays {env}.")
    rules = Rules(env=env, games=min(episodes, MOST_GAMES_AT_ONCE), sticky=sticky)
    trial = Trial([path], rules, seed + 2**33, episodes)  # never the games of a training seed
    reported = 0
    for _ in trial.play():
        if on_progress and trial.finished > reported:
            on_progress(reported := trial.finished)
    scores = trial.scores.tolist()
    return Evaluation(str(path), env, sticky, seed, scores, fmean(scores), pstdev(scores))
