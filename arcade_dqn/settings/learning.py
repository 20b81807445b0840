"""The settings of the learners. The defaults are a textbook DQN."""

import re
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from arcade_dqn.settings.fields import AnyCase, Count, Listed, Number, Part, setting


class Learning(Part):
    """Learning"""

    gamma: Number = setting(0.99, "discount for each step", 0, 1)
    reward: str = setting("", "FILE.py:NAME of a function that reshapes the reward; scores stay as they are")
    late_gamma: Number = setting(0.0, "the discount of a long run in the end; 0 keeps gamma", 0, 1)
    late_steps: Count = setting(10**6, "a run is long from here; by twice this, gamma is late_gamma", 1, 1e12)
    learning_rate: Number = setting(1e-4, "the step size", 1e-9, 1)
    anneal_share: Number = setting(0.0, "the step size falls to 3% over this last share of the budget", 0, 1)


class LinearEpsilon(Part):
    """Exploring"""

    kind: Annotated[Literal["linear"], AnyCase] = setting("linear", "ε falls by steps, or decays by episodes")
    epsilon_steps: Count = setting(100_000, "it falls within this many steps; 0 is no limit", 0, 10**12)
    epsilon_share: Number = setting(0.2, "it falls within this share of the budget; 0 is no limit", 0, 1)
    epsilon_finds: Count = setting(0, "but waits until it has met this many changes of reward", 0, 10**9)

    @model_validator(mode="after")
    def _check(self) -> Self:
        if not (self.epsilon_steps or self.epsilon_share):
            raise ValueError("epsilon_steps or epsilon_share should be above 0")
        return self


class DecayingEpsilon(Part):
    """Exploring"""

    kind: Annotated[Literal["decay"], AnyCase] = "decay"
    epsilon_decay: Number = setting(0.995, "decay: ε is multiplied by this after each episode", 1e-9, 1)
    decay_episodes: Count = setting(0, "decay: a shorter budget counts as this many episodes", 0, 10**9)


class Exploration(Part):
    """Exploring"""

    epsilon_start: Number = setting(1.0, "ε, the chance of a random action, at first", 0, 1)
    epsilon_end: Number = setting(0.01, "ε in the end", 0, 1)
    epsilon_schedule: LinearEpsilon | DecayingEpsilon
    epsilon_repeat: Number = setting(0.0, "chance that a random action is the last action again", 0, 1)
    repeating_games: Number = setting(1.0, "share of the side-by-side games in which that is so", 0, 1)


class Architecture(Part):
    """Network"""

    network: str = setting("", "FILE.py:NAME of a network of your own, in place of the layers below")
    conv: Annotated[tuple[Annotated[str, AnyCase], ...], Listed] = Field(
        (), max_length=8, description="convolutions: 32x8s4 is 32 filters of 8 by 8 at stride 4"
    )
    conv_norm: bool = setting(False, "normalise what the convolutions put out")
    band_filters: Count = setting(0, "full-width filters that slide down the picture and are summed", 0, 512)
    band_rows: Count = setting(5, "height of those filters", 1, 32)
    focus_rows: Count = setting(0, "see this many rows around the paddle in the last column", 0, 64)
    flipped_actions: Annotated[tuple[Count, ...], Listed] = setting(
        (), "what each action is upside down; half of each batch is then turned so"
    )
    hidden: Annotated[tuple[Annotated[Count, Field(ge=1, le=4096)], ...], Listed] = Field(
        (512,), max_length=8, description="widths of the dense layers"
    )
    layer_norm: bool = setting(False, "normalise each dense layer")
    dueling: bool = setting(False, "split Q into the state's value and each action's advantage")
    normalise_observations: bool = setting(False, "count each number from its mean, in its usual spread")
    normalise_rewards: bool = setting(False, "count rewards in units of the game's usual one")
    input_offset: Number = setting(0.0, "this is taken away from the frames", -1e6, 1e6)
    input_scale: Number = setting(1.0, "frames are then divided by this", 1e-6, 1e6)

    @model_validator(mode="after")
    def _check(self) -> Self:
        for layer in self.conv:
            if not re.fullmatch(r"[1-9]\d{0,2}x[1-9]\d?s[1-9]\d?", layer):
                raise ValueError(f"conv layer '{layer}' should read FILTERSxSIZEsSTRIDE, such as 32x8s4")
        if self.conv and self.focus_rows:
            raise ValueError("conv and focus_rows are two ways to look at a picture; leave one out")
        return self


class Regression(Part):
    """DQN"""

    kind: Annotated[Literal["huber", "squared"], AnyCase] = setting(
        "huber", "what is made smaller; or FILE.py:NAME of a loss of your own"
    )


class OwnLoss(Part):
    """DQN"""

    kind: Annotated[Literal["own"], AnyCase] = "own"
    loss_function: str = setting("", "filled in for you: the FILE.py:NAME that was given as the loss")


class Histogram(Part):
    """DQN"""

    kind: Annotated[Literal["histogram"], AnyCase] = "histogram"
    value_bins: Count = setting(31, "histogram: Q is predicted as this many bins; 0 is one number", 2, 255)
    value_range: Number = setting(0.0, "histogram: the bins reach this far; 0 suits any game", 0, 1e6)


class ReplaySettings(Part):
    """DQN"""

    replay_size: Count = setting(100_000, "transitions remembered", 1, 10**10)
    batch_size: Count = setting(32, "transitions in an update", 1, 16_384)
    n_step: Count = setting(1, "real rewards summed before the target network takes over", 1, 100)
    priority_exponent: Number = setting(0.0, "how strongly replay favours large errors; 0 is uniform", 0, 1)
    weight_exponent: Number = setting(0.4, "how fully the loss makes up for that favour", 0, 1)


class DQNSettings(Part):
    """DQN"""

    kind: Annotated[Literal["dqn"], AnyCase] = setting("dqn", "the others keep a table of numbered states")
    network: Architecture
    loss: Regression | Histogram | OwnLoss
    replay: ReplaySettings
    double: bool = setting(False, "the online network picks the next action, the target values it")
    action_gap: Number = setting(0.0, "advantage learning: how far worse actions are pushed down", 0, 0.99)
    hide_opponent: Number = setting(0.0, "share of each batch in which the first lane is blank", 0, 1)
    optimizer: Annotated[Literal["adamw", "rmsprop", "muon"], AnyCase] = setting(
        "adamw", "muon learns more from each update, and takes longer over it"
    )
    weight_decay: Number = setting(0.0, "pulls weights toward zero", 0, 1)
    update_every: Count = setting(4, "steps between updates", 1, 100_000)
    warmup_steps: Count = setting(1000, "steps before the first update", 0, 10**9)
    target_every: Count = setting(1000, "updates between moves of the target network", 1, 10**9)
    target_tau: Number = setting(1.0, "how far it moves toward the online network; 1 is a copy", 1e-6, 1)
    average_share: Number = setting(0.0, "saved models average the weights over this share of updates", 0, 1)

    @property
    def bins(self) -> Histogram | None:
        return self.loss if isinstance(self.loss, Histogram) else None


class TableSettings(Part):
    """Tables"""

    kind: Annotated[Literal["q-learning", "sarsa"], AnyCase] = "q-learning"
    optimism: Number = setting(0.0, "values start at this many rewards, so untried moves attract", 0, 1e6)


class PlanningSettings(Part):
    """Tables"""

    kind: Annotated[Literal["value-iteration"], AnyCase] = "value-iteration"
    update_every: Count = setting(4, "steps between updates", 1, 100_000)
