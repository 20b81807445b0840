"""Games for one: any other Atari game, or a Gymnasium environment that can draw itself."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np
from ale_py import Action

from arcade_dqn.envs.bananas import arena
from arcade_dqn.envs.catalog import PONG, draws_itself, is_bananas, rom_of
from arcade_dqn.envs.emulator import start_emulator
from arcade_dqn.envs.gym_game import make_env
from arcade_dqn.envs.pong import Side
from arcade_dqn.errors import ArcadeError, explain
from arcade_dqn.play.agent import Agent
from arcade_dqn.play.controls import Controls
from arcade_dqn.play.grid_picture import GridPicture
from arcade_dqn.play.match import Match
from arcade_dqn.play.seat import Seat
from arcade_dqn.play.show import Moment, Show


def can_be_steered(env: str) -> bool:
    """Whether a person can play this game for one."""
    return is_bananas(env) or (env != PONG and rom_of(env) is not None)


def show_of(agent: Agent, name: str, seed: int | None = None, person_plays: bool = False) -> Show:
    """The agent at the game that it was trained on."""
    seat, env = Seat(name, agent, person_plays), agent.card.env
    if is_bananas(env):
        return BananaSolo(seat, env, seed)
    if env == PONG:
        return Match(seat, seed=seed)
    rom = rom_of(env)
    return AtariSolo(seat, rom, seed) if rom else GymSolo(seat, env, seed)


def joystick(controls: Controls, keys: list[Action]) -> int:
    """The game's action that is nearest to what the person holds."""
    held = {
        "UP": controls.y < -0.5,
        "DOWN": controls.y > 0.5,
        "LEFT": controls.x < -0.5,
        "RIGHT": controls.x > 0.5,
    }
    held["FIRE"] = controls.fire

    def fit(key: Action) -> int:
        return sum(1 if is_held else -10 for part, is_held in held.items() if part in key.name)

    return keys.index(max(keys, key=fit))


class AtariSolo(Show):
    def __init__(self, seat: Seat, rom: str, seed: int | None) -> None:
        self._ale = start_emulator(rom, sound=True)
        self._keys = self._ale.getMinimalActionSet()
        self.action_names = [key.name.lower() for key in self._keys]
        super().__init__({"right": seat}, seed)

    def _begin(self) -> np.ndarray:
        self._ale.reset_game()
        for _ in range(self._rng.integers(1, 31)):
            self._ale.act(Action.NOOP)
        return self._ale.getScreenRGB()

    def _play(self, controls: Mapping[Side, Controls]) -> Moment:
        seat = self.seats["right"]
        assert seat.agent
        action = seat.agent.act(self.now.screen if seat.agent.sees_screen else self._ale.getRAM())
        if seat.person_plays:
            action = joystick(controls.get("right", Controls()), self._keys)
            seat.agent.overruled(action)
        reward = self._ale.act(self._keys[action])
        return Moment(self._ale.getScreenRGB(), right=self.now.right + reward, over=self._ale.game_over())

    def sound(self) -> np.ndarray:
        return self._ale.getAudio()

    def _save(self) -> Any:
        return self._ale.cloneState(include_rng=True)

    def _restore(self, saved: Any) -> None:
        self._ale.restoreState(saved)


class GymSolo(Show):
    can_rewind = can_take_over = False

    def __init__(self, seat: Seat, env: str, seed: int | None) -> None:
        if not draws_itself(env):
            raise ArcadeError(f"{env} can't be shown: it has no render mode rgb_array.")
        self._env: Any = make_env(env, render_mode="rgb_array")
        self._grid = GridPicture.of(self._env.unwrapped)
        try:
            super().__init__({"right": seat}, seed)
        except Exception as error:
            raise ArcadeError(f"{env} can't be shown. {explain(error)}") from None
        if self.now.screen is None:
            raise ArcadeError(f"{env} can't be shown: it draws no pictures.")
        self.frames_a_second = self._env.metadata.get("render_fps", 30)
        self.aspect = self.now.screen.shape[1] / self.now.screen.shape[0]
        actions: Any = self._env.action_space
        self.action_names = {n: f"move {n}" for n in range(actions.start, actions.start + actions.n)}
        if self._grid:
            self.action_names = self._grid.directions

    def _begin(self) -> np.ndarray:
        self._observation, _ = self._env.reset(seed=int(self._rng.integers(2**31)))
        return self._picture()

    def _picture(self) -> np.ndarray:
        agent = self.seats["right"].agent
        return self._grid.draw(agent, self._observation) if self._grid and agent else self._env.render()

    def _play(self, controls: Mapping[Side, Controls]) -> Moment:
        agent = self.seats["right"].agent
        assert agent
        return self._step(agent.act(self._observation))

    def _step(self, action: int) -> Moment:
        self._observation, reward, terminated, truncated, _ = self._env.step(action)
        return Moment(self._picture(), right=self.now.right + reward, over=terminated or truncated)


class BananaSolo(GymSolo):
    """The game has no action for standing still, so it waits while a person holds no key."""

    can_take_over = True
    how_to_steer = "arrows or WASD. Time passes only while you move"

    def __init__(self, seat: Seat, env: str, seed: int | None) -> None:
        super().__init__(seat, env, seed)
        self.action_names, self._has_just_turned = arena.ACTION_NAMES, False

    def _play(self, controls: Mapping[Side, Controls]) -> Moment:
        seat, held = self.seats["right"], controls.get("right", Controls())
        if not (seat.person_plays and seat.agent):
            return super()._play(controls)
        turns, moves = abs(held.x) > 0.5, abs(held.y) > 0.5
        if not (turns or moves):
            return self.now
        self._has_just_turned = turns and not (moves and self._has_just_turned)  # both keys take turns
        if self._has_just_turned:
            action = arena.LEFT if held.x < 0 else arena.RIGHT
        else:
            action = arena.FORWARD if held.y < 0 else arena.BACK
        seat.agent.act(self._observation)
        seat.agent.overruled(action)
        return self._step(action)
