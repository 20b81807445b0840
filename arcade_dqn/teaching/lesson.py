"""Learning from choices: ask where the reward models disagree, and fit them to the answers."""

import time
from collections.abc import Callable
from typing import Any

import numpy as np

from arcade_dqn import seeds
from arcade_dqn.errors import ArcadeError
from arcade_dqn.settings.run import Script, Teacher
from arcade_dqn.teaching.choices import LEFT_IS_BETTER, Choices, Pair, still_needed
from arcade_dqn.teaching.clips import Candidate, ClipCutter
from arcade_dqn.teaching.reward_model import RewardModel
from arcade_dqn.teaching.scripted_teacher import ScriptedTeacher

PAIRS_READY = 6  # a quick person never waits for the next
READING_SECONDS = 0.2
UPDATES_A_CHOICE = 15
MOST_UPDATES_OWED, UPDATES_AT_ONCE = 5000, 5


def most_disputed(totals: np.ndarray) -> tuple[int, int]:
    """The two clips (rows) about which the members (columns) disagree most."""
    chance_of_first = 0.5 + 0.5 * np.tanh((totals[:, None] - totals[None]) / 2)
    dispute = chance_of_first.var(2) - np.eye(len(totals))
    first, second = divmod(int(dispute.argmax()), len(totals))
    return first, second


class Lesson:
    def __init__(
        self,
        teacher: Teacher,
        cutter: ClipCutter,
        model: RewardModel,
        choices: Choices,
        warn: Callable[[str], None],
        seed: int,
    ) -> None:
        self._cutter, self._model, self._choices, self._warn = cutter, model, choices, warn
        self._rng = np.random.default_rng([seed, seeds.LESSONS])
        self._script = ScriptedTeacher(teacher, self._rng) if isinstance(teacher, Script) else None
        self._pairs: dict[int, Pair] = {}
        self._damaged: set[int] = set()
        self._fitted_to: dict[int, float] = {}  # by pair: whether its left clip is the better
        self._updates_owed = 0
        self._has_begun = False
        self._next_reading = 0.0

    def attend(self, progress: float, is_warm: bool) -> bool:
        """Ask, listen and fit. Returns whether the loop may go on: learning needs a reward first."""
        if self._script and is_warm and not self._updates_owed:
            self._let_the_script_choose(self._script, progress)
        if time.monotonic() >= self._next_reading:
            self._listen()
            is_short = not self._script and is_warm and len(self._choices.unanswered()) < PAIRS_READY
            self._next_reading = 0 if is_short and self._ask() else time.monotonic() + READING_SECONDS
        for _ in range(min(self._updates_owed, UPDATES_AT_ONCE)):
            self._model.fit(self._pairs, self._fitted_to)
            self._updates_owed -= 1
        if not (self._has_begun or self._updates_owed):
            self._has_begun = self._has_enough(progress)
        return self._has_begun or not is_warm or len(self._cutter.latest) < 2

    def _has_enough(self, progress: float) -> bool:
        standing = self._choices.standing()
        if self._script:
            return len(standing) >= self._script.choices_due(progress)
        return not still_needed(standing[number] for number in self._fitted_to if number in standing)

    @property
    def waits_for_a_person(self) -> bool:
        return not (self._script or self._updates_owed or self._has_begun)

    def _let_the_script_choose(self, script: ScriptedTeacher, progress: float) -> None:
        if len(self._choices.standing()) < script.choices_due(progress) and (asked := self._ask()):
            pair, left, right = asked
            self._choices.answer(pair, script.choose(left.true_rewards, right.true_rewards), by="script")
            self._listen()

    def _ask(self) -> tuple[Pair, Candidate, Candidate] | None:
        candidates = self._cutter.latest
        if len(candidates) < 2:
            return None
        opinions = self._model.opinions(
            np.stack([c.clip.frames for c in candidates]), np.stack([c.clip.actions for c in candidates])
        )
        chosen = self._rng.permutation(most_disputed(opinions.sum(1))).tolist()
        left, right = (candidates[n] for n in chosen)
        pair = self._choices.ask(
            *(candidates[n].clip._replace(belief=self._model.as_reward(opinions[n])) for n in chosen)
        )
        for n in sorted(chosen, reverse=True):
            del candidates[n]
        return pair, left, right

    def _listen(self) -> None:
        answers = {
            number: LEFT_IS_BETTER[choice.answer]
            for number, choice in self._choices.standing().items()
            if choice.answer in LEFT_IS_BETTER and self._load(number)
        }
        news = len(answers.items() ^ self._fitted_to.items())
        owed = self._updates_owed + UPDATES_A_CHOICE * news
        self._fitted_to, self._updates_owed = answers, min(owed, MOST_UPDATES_OWED) if answers else 0

    def _load(self, number: int) -> bool:
        if number not in self._pairs and number not in self._damaged:
            try:
                self._pairs[number] = self._choices.pair(number)
            except ArcadeError as error:
                self._damaged.add(number)
                self._warn(str(error))
        return number in self._pairs

    def state(self) -> dict[str, Any]:
        return {
            "model": self._model.state(),
            "clips": self._cutter.state(),
            "fitted_to": [*self._fitted_to.items()],
            "owed": self._updates_owed,
            "has_begun": self._has_begun,
            "rng": self._rng.bit_generator.state,
        }

    def restore(self, state: dict[str, Any]) -> None:
        """A person's choices since the checkpoint are news to the model. A script makes its own again."""
        self._model.restore(state["model"])
        self._cutter.restore(state["clips"])
        self._fitted_to, self._updates_owed = dict(state["fitted_to"]), state["owed"]
        self._has_begun, self._rng.bit_generator.state = state["has_begun"], state["rng"]
        if self._script:
            self._choices.forget_scripted(after=max(self._fitted_to, default=0))
        self._listen()
