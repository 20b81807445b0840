"""A run that also asks for choices, and waits for its first ones."""

import time
from collections.abc import Collection
from pathlib import Path
from typing import Any

from arcade_dqn.envs.game import Game
from arcade_dqn.envs.pool import Pool
from arcade_dqn.envs.vector import Steps
from arcade_dqn.errors import say
from arcade_dqn.runs.run_folder import RunFolder
from arcade_dqn.settings.run import Settings, Teacher
from arcade_dqn.teaching.choices import Choices
from arcade_dqn.teaching.clips import ClipCutter
from arcade_dqn.teaching.learner import TaughtDQN
from arcade_dqn.teaching.lesson import Lesson
from arcade_dqn.teaching.reward_model import RewardModel
from arcade_dqn.teaching.reward_network import RewardEnsemble
from arcade_dqn.training.trainer import Trainer

LONGEST_WAIT_SECONDS = 1800  # for a person's first choices


class TaughtTrainer(Trainer):
    def __init__(
        self, run: RunFolder, settings: Settings, game: Game, pool: Pool, learner: TaughtDQN, started: float
    ) -> None:
        super().__init__(run, settings, game, pool, learner, started)
        teacher = settings.teacher
        assert isinstance(teacher, Teacher) and game.teachable
        spaces, scale = game.spaces(settings.view), learner.settings.network.input_scale
        ensemble = RewardEnsemble(teacher.reward_models, spaces, scale, game.teachable.rays)
        learner.reward_model = RewardModel(ensemble, learner.gamma.device, settings.seed)
        self._choices, self._cutter = Choices(run.path), ClipCutter(teacher.clip_steps, pool.state)
        self._lesson = Lesson(
            teacher, self._cutter, learner.reward_model, self._choices, self.tell, settings.seed
        )
        self._source, self._warm_at = teacher.choices_from, learner.first_update_step - pool.size
        self._waited = 0.0

    @property
    def results(self) -> Collection[float]:
        return ()  # the score must not pick its model, so the latest counts as the best

    def begin(self) -> None:
        if self._source and not self._choices.standing():
            self._choices.copy_from(Choices(Path(self._source)))
        super().begin()

    def advance(self, progress: float) -> Steps | None:
        paused_at = self.clock.seconds
        if self._lesson.attend(progress, is_warm=self.loop.step > self._warm_at):
            if steps := super().advance(progress):
                self._cutter.note(self.loop.actions, steps)
            return steps
        if self._lesson.waits_for_a_person:  # and the budget waits with it
            if not self._waited:
                say(f"Learning waits for the first choices. Make them with: arcade-dqn teach {self.run.path}")
            time.sleep(0.05)
            self._waited += self.clock.seconds - paused_at
            self.clock.move(paused_at - self.clock.seconds)
            if self._waited > LONGEST_WAIT_SECONDS:
                self.stopper.requested = True
        return None

    def state(self) -> dict[str, Any]:
        return super().state() | {"teaching": self._lesson.state()}

    def restore(self, state: dict[str, Any]) -> None:
        super().restore(state)
        self._lesson.restore(state["teaching"])
