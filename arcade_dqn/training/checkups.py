"""How learning is going, for each status line: Q-values beside returns, evaluation scores, a diagnosis."""

import math
from typing import Any

from arcade_dqn.envs.game import Game
from arcade_dqn.errors import say
from arcade_dqn.runs.curves import Curves
from arcade_dqn.runs.diagnosis import diagnose
from arcade_dqn.runs.metrics import Line, Status
from arcade_dqn.runs.run_folder import RunFolder
from arcade_dqn.settings.run import Settings
from arcade_dqn.training.examiner import Examiner
from arcade_dqn.training.returns import Returns

DIAGNOSIS_SECONDS = 1.0


class Checkups:
    def __init__(self, run: RunFolder, settings: Settings, game: Game) -> None:
        self._settings, self._curves = settings, Curves(run, settings.keeping.mean_window)
        self.returns, self.examiner = Returns(settings.rules.games), Examiner(settings, game)
        self._diagnosis: str | None = None
        self._due, self._said = 0.0, set[str]()

    def begin(self) -> None:
        while self._curves.refresh(1_000_000):  # a resumed run's past
            pass

    def figures(self) -> dict[str, Any]:
        """What is new since the last time."""
        figures: dict[str, Any] = {"largest_reward": self.returns.largest_reward}
        if (means := self.returns.take()) and all(map(math.isfinite, means)):
            figures["mean_q"], figures["mean_return"] = (float(f"{mean:.5g}") for mean in means)
            if self._settings.teacher.kind != "game":  # it learns from another reward than the game's
                del figures["mean_return"]
        if self.examiner.result:
            (figures["eval_step"], figures["eval_score"]), self.examiner.result = self.examiner.result, None
        return figures

    def diagnosis(self, lines: list[Line], status: Status) -> str | None:
        """In the light of these new lines too. Each kind is said once on the terminal."""
        self._curves.add(lines)
        if status.seconds >= self._due or status.state != "running":
            self._due, self._diagnosis = (
                status.seconds + DIAGNOSIS_SECONDS,
                diagnose(self._curves, self._settings),
            )
        if (words := self._diagnosis) and status.progress < 1 and words[:12] not in self._said:
            self._said.add(words[:12])
            say(words)
        return self._diagnosis
