"""Greedy games, played side by side on all cores."""

import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean, pstdev
from typing import Any

import numpy as np

from arcade_dqn import seeds
from arcade_dqn.agents import own_networks
from arcade_dqn.agents.agent import load_policy, playable
from arcade_dqn.envs.game import Game
from arcade_dqn.envs.history import History
from arcade_dqn.envs.pool import Pool
from arcade_dqn.envs.registry import game_named
from arcade_dqn.envs.vector import REST
from arcade_dqn.errors import ArcadeError
from arcade_dqn.machine import one_numpy_thread, usable_cores
from arcade_dqn.own_code import Code
from arcade_dqn.play.guest import Guest, GuestGames, Player
from arcade_dqn.runs.library import Source, find_model
from arcade_dqn.settings.environment import Rules

MOST_GAMES_AT_ONCE = 32
MOST_EPISODES = 1_000_000


class EvaluationGames:
    """Models of one design each play the same episodes. Rows are models, and columns episodes.

    Each slot has a fixed quota. Taking the first games to finish would favour short ones.
    """

    def __init__(
        self,
        models: Sequence[Path],
        episodes: int,
        sticky: float,
        seed: int,
        slots: int,
        limit: int | None = None,
        cores: int | None = None,
    ) -> None:
        self._models, (card, self._game), self._slots = models, playable(models[0]), min(slots, episodes)
        self.limit = limit or card.training.settings.get("max_episode_steps") or Rules().max_episode_steps
        self.scores, self.lengths = np.zeros((len(models), episodes)), np.zeros((len(models), episodes), int)
        self.finished, self.ended_by_rules = np.zeros((2, len(models), episodes), bool)
        indices, cores = [*range(self._slots)] * len(models), usable_cores() if cores is None else cores
        workers = min(cores, len(indices) // 2) if cores > 1 and self._game.is_slow else 0
        rules, self._view = Rules(games=self._slots, sticky=sticky, max_episode_steps=self.limit), card.view
        self.pool = Pool(self._game, rules, card.view, seed, workers, indices)

    def play(self) -> Iterator[None]:
        """Yields after each step. Play it `with` the pool."""
        policies = [load_policy(model) for model in self._models]  # while the workers start their emulators
        first, choose = self.pool.reset(), self._game.chooser(self._view)
        history = History.begin(self._view, first.frames, first.masks)
        model, episode = np.divmod(np.arange(self.pool.size), self._slots)  # for each slot
        while (playing := episode < self.scores.shape[1]).any():
            shares = zip(
                *(np.split(each, len(policies)) for each in (history.frames, history.actions)), strict=True
            )
            q = [policy.q_values(History(*share)) for policy, share in zip(policies, shares, strict=True)]
            actions = choose(history, np.concatenate(q))
            self.pool.send(np.where(playing, actions, REST))
            with one_numpy_thread():
                steps = self.pool.receive()
            history.push(actions, steps.frames, steps.restarted, steps.masks)
            cells = model[playing], episode[playing]
            self.scores[cells] += steps.rewards[playing]
            self.lengths[cells] += ~steps.restarted[playing]
            self.finished[cells], self.ended_by_rules[cells] = steps.over[playing], steps.terminal[playing]
            episode += steps.over * self._slots
            self.just_finished = int(steps.over.sum())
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
    max_episode_steps: int
    cut_off: int  # games that were stopped at that many steps, and count as they stood
    timed_out: int  # games that met the environment's own time limit


def check_options(
    game: Game | None, episodes: int, sticky: float | None, seed: int, max_episode_steps: int | None
) -> None:
    if not 1 <= episodes <= MOST_EPISODES:
        raise ArcadeError(f"episodes can't be {episodes}: it should be from 1 to {MOST_EPISODES:,}.")
    if sticky is not None and not 0 <= sticky <= 1:
        raise ArcadeError(f"sticky can't be {sticky}: it is a chance, from 0 to 1.")
    if seed < 0:
        raise ArcadeError(f"seed can't be {seed}: it should be 0 or more.")
    if max_episode_steps is not None and not 1 <= max_episode_steps <= 10**9:
        raise ArcadeError(
            f"max_episode_steps can't be {max_episode_steps}: it should be from 1 to a billion."
        )
    if sticky and game and not game.evaluation_sticky:
        raise ArcadeError(f"Sticky actions are for Atari games, and this model plays {game.id}.")


def model_for(model: Source | None, env: Any) -> tuple[Path, Game]:
    """A model knows its game, but one that a function makes must be given again."""
    asked = None if env is None else game_named(env)
    game = playable(path := find_model(model))[1]
    if asked and str(asked.id) != str(game.id):
        raise ArcadeError(f"{path} plays {game.id}, not {asked.id}.")
    return path, game


def evaluate(
    model: Source | Player | None = None,
    episodes: int = 20,
    sticky: float | None = None,
    seed: int = 0,
    on_progress: Callable[[int], None] | None = None,
    max_episode_steps: int | None = None,
    *,
    env: Any = None,
    network: Code | None = None,
) -> Evaluation:
    """Play whole greedy games, as `arcade-dqn eval` does. On Atari, actions are sticky unless sticky=0.

    In place of a model, it takes any object with `reset()` and `act(observation)`, and the `env` to play.
    """
    check_options(None, episodes, sticky, seed, max_episode_steps)
    own_networks.offer(network)
    if model is None or isinstance(model, str | os.PathLike):
        player, game = model_for(model, env)
    else:
        game = (player := Guest(model, env)).game  # type: ignore[assignment]
    check_options(game, episodes, sticky, seed, max_episode_steps)
    sticky = game.evaluation_sticky if sticky is None else sticky
    rules = episodes, sticky, seed + seeds.EVALUATION, MOST_GAMES_AT_ONCE, max_episode_steps
    games = GuestGames(player, *rules) if isinstance(player, Guest) else EvaluationGames([player], *rules)
    done = 0
    with games.pool:
        for _ in games.play():
            if on_progress and games.just_finished:
                on_progress(done := done + games.just_finished)
    scores, unended = games.scores[0].tolist(), ~games.ended_by_rules
    cut_off = int((unended & (games.lengths >= games.limit)).sum())
    summary = fmean(scores), pstdev(scores), games.limit, cut_off, int(unended.sum()) - cut_off
    return Evaluation(str(player), str(game.id), sticky, seed, scores, *summary)
