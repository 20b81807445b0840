"""`record`: a model at play, straight into a clip."""

from __future__ import annotations

import math
from pathlib import Path

from arcade_dqn.errors import ArcadeError
from arcade_dqn.play.agent import load_agent
from arcade_dqn.play.match import Match
from arcade_dqn.play.saliency import SaliencyOverlay
from arcade_dqn.play.seat import Seat
from arcade_dqn.play.solo import show_of
from arcade_dqn.play.video import check_clip_name, open_clip
from arcade_dqn.store.library import Source

LONGEST_SECONDS = 3600


def record(
    model: Source,
    out: Source,
    seconds: float = 30,
    left: Source | None = None,
    saliency: bool = False,
    seed: int = 0,
) -> Path:
    """The clip ends with the game at the latest; 0 seconds is the whole game."""
    path = Path(out).expanduser()
    check_clip_name(path)
    if not (math.isfinite(seconds) and 0 <= seconds <= LONGEST_SECONDS):
        raise ArcadeError(f"seconds can't be {seconds:g}: it should be from 0 to {LONGEST_SECONDS}.")
    if seed < 0:
        raise ArcadeError(f"seed can't be {seed}: it should be 0 or more.")
    agent = load_agent(model)
    if saliency and not agent.sees_screen:
        raise ArcadeError("A saliency map needs a model that plays from pixels. Leave out --saliency.")
    show = Match(Seat("", agent), Seat("", load_agent(left)), seed=seed) if left else show_of(agent, "", seed)
    show.can_rewind = False
    overlay = SaliencyOverlay()
    from arcade_dqn.deep.hardware import computing_with

    with (
        computing_with(threads=1),
        open_clip(path, show.frames_a_second, show.aspect, show.sound() is not None) as clip,
    ):
        for _ in range(math.ceil((seconds or LONGEST_SECONDS) * show.frames_a_second)):
            show.advance({})
            clip.add(overlay(show) if saliency else show.now.screen, show.sound())
            if show.now.over:
                break
    return path
