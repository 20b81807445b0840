"""`record`: a model at play, straight into a clip."""

import math
from contextlib import closing
from pathlib import Path

from arcade_dqn.agents.agent import load_agent
from arcade_dqn.errors import ArcadeError
from arcade_dqn.play.match import Match, Seat
from arcade_dqn.play.saliency import SaliencyOverlay
from arcade_dqn.play.video import check_video_name, open_video
from arcade_dqn.runs.library import Source

LONGEST_SECONDS = 3600


def record(
    model: Source | None,
    out: Source,
    seconds: float = 30,
    left: Source | None = None,
    saliency: bool = False,
    seed: int = 0,
) -> Path:
    """The clip ends with the game at the latest; 0 seconds is the whole game."""
    path = Path(out).expanduser()
    check_video_name(path)
    if not (math.isfinite(seconds) and 0 <= seconds <= LONGEST_SECONDS):
        raise ArcadeError(f"seconds can't be {seconds:g}: it should be from 0 to {LONGEST_SECONDS}.")
    if seed < 0:
        raise ArcadeError(f"seed can't be {seed}: it should be 0 or more.")
    agent = load_agent(model)
    if saliency and not agent.adapter.sees_screen:
        raise ArcadeError("A saliency map needs a model that plays from pixels. Leave out --saliency.")
    opponent = None if left is None else Seat("", load_agent(left))
    with closing(Match(agent.game, Seat("", agent), opponent, seed=seed)) as match:
        match.can_rewind, env, overlay = False, match.env, SaliencyOverlay()
        with open_video(path, env.frames_a_second, env.aspect, env.sound() is not None) as video:
            for _ in range(math.ceil((seconds or LONGEST_SECONDS) * env.frames_a_second)):
                match.advance({})
                video.add(overlay(match) if saliency else match.now.screen, env.sound())
                if match.now.over:
                    break
    return path
