"""`record`: a model at play, straight into a clip."""

import math
import os
from contextlib import closing
from pathlib import Path
from typing import Any

from arcade_dqn.agents import own_networks
from arcade_dqn.agents.agent import Agent, load_agent
from arcade_dqn.envs.game import Game
from arcade_dqn.errors import ArcadeError
from arcade_dqn.own_code import Code
from arcade_dqn.play.evaluation import model_for
from arcade_dqn.play.guest import Guest, Player
from arcade_dqn.play.match import Match, Seat
from arcade_dqn.play.saliency import SaliencyOverlay
from arcade_dqn.play.video import check_video_name, open_video
from arcade_dqn.runs.library import Source

LONGEST_SECONDS = 3600


def _seat(player: Source | Player | None, env: Any) -> tuple[Seat, Game]:
    if player is None or isinstance(player, str | os.PathLike):
        path, game = model_for(player, env)
        return Seat("", load_agent(path)), game
    if isinstance(player, Agent):
        return Seat("", player), player.game
    return Seat("", guest=(guest := Guest(player, env))), guest.game


def record(
    model: Source | Player | None,
    out: Source,
    seconds: float = 30,
    left: Source | Player | None = None,
    saliency: bool = False,
    seed: int = 0,
    *,
    env: Any = None,
    network: Code | None = None,
) -> Path:
    """The clip ends with the game at the latest; 0 seconds is the whole game.

    In place of a model, it takes any object with `reset()` and `act(observation)`, and the `env` to play.
    """
    path = Path(out).expanduser()
    check_video_name(path)
    if not (math.isfinite(seconds) and 0 <= seconds <= LONGEST_SECONDS):
        raise ArcadeError(f"seconds can't be {seconds:g}: it should be from 0 to {LONGEST_SECONDS}.")
    if seed < 0:
        raise ArcadeError(f"seed can't be {seed}: it should be 0 or more.")
    own_networks.offer(network)
    seat, game = _seat(model, env)
    if saliency and not (seat.agent and seat.agent.adapter.sees_screen):
        raise ArcadeError("A saliency map needs a model that plays from pixels. Leave out --saliency.")
    opponent = (
        None
        if left is None
        else _seat(left, None if isinstance(left, str | os.PathLike) else env or game.id.env)[0]
    )
    if opponent and opponent.guest and not game.is_for_two:
        raise ArcadeError(f"A match needs a game for two, and {game.id} is none.")
    with closing(Match(game, seat, opponent, seed=seed)) as match:
        match.can_rewind, live, overlay = False, match.env, SaliencyOverlay()
        with open_video(path, live.frames_a_second, live.aspect, live.sound() is not None) as video:
            for _ in range(math.ceil((seconds or LONGEST_SECONDS) * live.frames_a_second)):
                match.advance({})
                video.add(overlay(match) if saliency else match.now.screen, live.sound())
                if match.now.over:
                    break
    return path
