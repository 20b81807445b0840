"""Fitting a run to the machine. This is settled before torch loads, so that emulators can start meanwhile."""

import os

from arcade_dqn import nvidia
from arcade_dqn.envs.game import Game
from arcade_dqn.settings.learning import DQNSettings
from arcade_dqn.settings.run import Settings

MOST_LEARNER_THREADS = 6  # the updates are too small to share out further


def may_use_a_gpu(settings: Settings) -> bool:
    return settings.learner.kind == "dqn" and settings.hardware.device != "cpu"


def usable_gpus() -> list[str]:
    """As CUDA_VISIBLE_DEVICES names them."""
    if (visible := os.environ.get("CUDA_VISIBLE_DEVICES")) is not None:
        return [name for name in visible.split(",") if name not in ("", "-1")]
    return [card.uuid for card in nvidia.cards() if not card.problem]


def share_cores(settings: Settings, game: Game, cores: int) -> tuple[int, int]:
    """How many emulator processes, and how many threads for the learner."""
    dqn = settings.learner if isinstance(settings.learner, DQNSettings) else None
    # Beside a large update after nearly every step, the emulator's share is not worth a core.
    learner_bound = dqn and dqn.network.conv and dqn.replay.batch_size >= 16 * dqn.update_every
    threads = min(cores if learner_bound else max(1, cores * 3 // 8), MOST_LEARNER_THREADS)
    if settings.hardware.workers >= 0:
        return settings.hardware.workers, threads
    if not game.is_slow:  # a small world steps faster than a pipe
        return 0, threads
    # A GPU learns by itself, so there every core can emulate.
    workers = cores if may_use_a_gpu(settings) and usable_gpus() else cores - threads
    return min(workers, max(1, settings.rules.games // 2)), threads
