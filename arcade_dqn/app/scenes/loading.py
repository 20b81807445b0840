"""Seating the players. Models load in the background, behind a short waiting screen."""

import random
from collections.abc import Callable, Sequence
from pathlib import Path

from arcade_dqn.agents.agent import Agent
from arcade_dqn.app import theme
from arcade_dqn.app.painter import Painter
from arcade_dqn.app.preview import load_in_window
from arcade_dqn.app.scenes.game import GameScene
from arcade_dqn.app.scenes.high_score import AloneScene, RaceScene
from arcade_dqn.app.scenes.scene import Scene
from arcade_dqn.app.scenes.versus import VersusScene
from arcade_dqn.app.user_files import SHORT_MATCH
from arcade_dqn.app.widgets import Widgets
from arcade_dqn.app.window import Window
from arcade_dqn.envs.game import Game
from arcade_dqn.envs.live import Level
from arcade_dqn.play.match import Match, Seat
from arcade_dqn.runs.library import model_names


class LoadingScene(Scene):
    def __init__(self, window: Window, models: Sequence[Path], build: Callable[..., Scene]) -> None:
        super().__init__(window)
        self.widgets = Widgets([self.back_button()])
        self._agents = [window.background.submit(load_in_window, model) for model in models]
        self._build = build

    def update(self) -> None:
        if all(agent.done() for agent in self._agents):
            self.window.pop()
            self.window.push(self._build(*(agent.result() for agent in self._agents)))

    def draw(self, painter: Painter) -> None:
        super().draw(painter)
        painter.text("Warming up...", theme.WIDTH / 2, 170, theme.GOLD, 2, "centre")


def match_points(window: Window, game: Game) -> int:
    """0 in a game that has its own end."""
    return (
        min(SHORT_MATCH, game.points_to_win)
        if window.preferences.value.match_points == SHORT_MATCH
        else game.points_to_win
    )


def start_watching(window: Window, model: Path) -> None:
    def build(agent: Agent) -> Scene:
        return GameScene(window, Match.solo(agent, model_names(model)[0]), "WATCH")

    window.push(LoadingScene(window, [model], build))


def _match_against(window: Window, agent: Agent, name: str, level: Level | None = None) -> Match:
    """A person on the left. The network watches, and can take their place."""
    opponent, person = Seat(name, agent, level=level), Seat(name, agent, person_plays=True)
    return Match(agent.game, opponent, person, match_points(window, agent.game))


def start_level(window: Window, model: Path, level: Level) -> None:
    """A rung of the ladder, whose result is kept."""

    def build(agent: Agent) -> Scene:
        match = _match_against(window, agent, model_names(model)[0], level)
        match.seats["right"].name = level.name
        return VersusScene(window, match, "PLAY", level)

    window.push(LoadingScene(window, [model], build))


def challenge(window: Window, model: Path, goes_easy: bool = True, level: Level | None = None) -> None:
    """You against any model. In a game for two, a key switches between easy and full strength."""

    def build(agent: Agent) -> Scene:
        if not agent.game.is_for_two:
            return _race(window, agent, model)
        easy = level or agent.game.levels[0]
        handicap = easy if goes_easy and easy.error else None
        return VersusScene(window, _match_against(window, agent, model_names(model)[0], handicap), "PLAY")

    window.push(LoadingScene(window, [model], build))


def _race(window: Window, agent: Agent, model: Path) -> Scene:
    name, seed = model_names(model)[0], random.getrandbits(63)
    return RaceScene(
        window, Match.solo(agent, name, seed, person_plays=True), Match.solo(agent, name, seed), "PLAY"
    )


def start_race(window: Window, model: Path) -> None:
    window.push(LoadingScene(window, [model], lambda agent: _race(window, agent, model)))


def start_alone(window: Window, game: Game) -> None:
    window.push(AloneScene(window, Match(game, Seat("You", person_plays=True)), "PLAY"))


def start_duel(window: Window, left: Path, right: Path, points: int = 0, names: Sequence[str] = ()) -> None:
    def build(on_left: Agent, on_right: Agent) -> Scene:
        left_name, right_name = names or model_names(left, right)
        match = Match(on_right.game, Seat(right_name, on_right), Seat(left_name, on_left), points)
        return GameScene(window, match, "DUEL")

    window.push(LoadingScene(window, [left, right], build))


def start_two_players(window: Window, game: Game) -> None:
    right, left = Seat("Right", person_plays=True), Seat("Left", person_plays=True)
    match = Match(game, right, left, match_points(window, game))
    window.push(VersusScene(window, match, "TWO PLAYERS"))
