"""A small silent screen on which a model plays, and the loading that it needs."""

import gc
from concurrent.futures import Executor, Future
from functools import cache
from pathlib import Path

from pygame import FRect

from arcade_dqn.agents import own_networks
from arcade_dqn.agents.agent import Agent, load_agent
from arcade_dqn.app import theme
from arcade_dqn.app.painter import Painter, fitted
from arcade_dqn.errors import ArcadeError, explain
from arcade_dqn.play.match import Match, Seat
from arcade_dqn.runs.model_file import read_card


@cache
def _load_torch() -> None:
    import arcade_dqn.agents.dqn.policy  # noqa: F401

    gc.freeze()  # or the collector would walk through all of torch in mid-game


def load_in_window(model: Path) -> Agent:
    _load_torch()
    if (design := read_card(model).network) and design.network:
        own_networks.offer_if_trained_here(design.network)
    return load_agent(model)


def find_gpu() -> bool:
    _load_torch()
    from arcade_dqn.agents.dqn.hardware import gpu_problem

    return not gpu_problem()


class Preview:
    def __init__(self, background: Executor, box: FRect) -> None:
        self._background, self.box = background, box
        self.model: Path | None = None  # the one asked for, which may still be loading
        self.playing: Path | None = None
        self.match: Match | None = None
        self._loading: Future[Agent] | None = None
        self.problem = ""

    @property
    def agent(self) -> Agent | None:
        return self.match.seats["right"].agent if self.match else None

    def play(self, model: Path | None) -> None:
        if model == self.model:
            return
        if self._loading:
            self._loading.cancel()
        self.model = model
        self._loading = self._background.submit(load_in_window, model) if model else None
        if model is None:
            self.problem = ""
            self.close()

    def close(self) -> None:
        if self.match:
            self.match.close()
        self.match = self.playing = None

    def update(self) -> None:
        try:
            self._advance()
        except (ArcadeError, OSError) as error:
            self.close()
            self.problem = explain(error)

    def _advance(self) -> None:
        if self._loading and self._loading.done():
            loaded, self._loading = self._loading, None
            self._seat(loaded.result())
            self.playing, self.problem = self.model, ""
        if self.match:
            if self.match.now.over:
                self.match.restart()
            for _ in range(self.match.frames_due()):
                self.match.advance({})

    def _seat(self, agent: Agent) -> None:
        if self.match and self.agent and self.agent.game is agent.game:
            self.match.seats["right"] = Seat("", agent)  # the game goes on
        else:
            self.close()
            self.match = Match.solo(agent)
            self.match.can_rewind = False

    def draw(self, painter: Painter) -> None:
        painter.panel(self.box.inflate(6, 6), colour=theme.RAISED)
        if self.match:
            painter.picture(self.match.now.screen, fitted(self.match.env.aspect, self.box))
            return
        painter.fill(self.box, theme.PANEL)
        note = self.problem or ("Warming up..." if self.model else "No model yet")
        place = self.box.inflate(-20, -20).move(0, 0 if self.problem else self.box.h / 2 - 14)
        painter.paragraph(note, place, theme.RED if self.problem else theme.DIM, "centre")
