"""The ways into the window. Bad input is refused before it opens."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from arcade_dqn.agents import own_networks
from arcade_dqn.agents.agent import playable
from arcade_dqn.app.scenes.loading import (
    challenge,
    start_alone,
    start_duel,
    start_two_players,
    start_watching,
)
from arcade_dqn.app.scenes.menu import MenuScene
from arcade_dqn.app.scenes.models import add_dropped
from arcade_dqn.app.scenes.play_setup import PlaySetupScene
from arcade_dqn.app.scenes.quitting import ask_to_quit
from arcade_dqn.app.scenes.teach_setup import open_teaching
from arcade_dqn.app.scenes.tournament import TournamentScene
from arcade_dqn.app.scenes.training import TrainingScene, start_training
from arcade_dqn.app.window import Window
from arcade_dqn.envs.game import Game
from arcade_dqn.errors import ArcadeError
from arcade_dqn.launch.request import Request
from arcade_dqn.play.match import check_can_share
from arcade_dqn.runs import library
from arcade_dqn.runs.library import Source
from arcade_dqn.runs.model_file import ModelCard


def window_on_menu() -> Window:
    window = Window()
    window.on_quit = partial(ask_to_quit, window)
    window.on_drop = partial(add_dropped, window)
    window.push(MenuScene(window))
    return window


def open_menu() -> None:
    window_on_menu().run()


def _check_opens(path: Path) -> tuple[ModelCard, Game]:
    card, game = playable(path)
    if card.network and card.network.network:
        own_networks.candidates(path, card.network.network)
    return card, game


def open_watch(model: Source | None) -> None:
    path = library.find_model(model)
    _check_opens(path)
    window = window_on_menu()
    start_watching(window, path)
    window.run()


def _match_model(model: Source | None, alone: bool = False) -> Path:
    path = library.find_model(model)
    card, game = _check_opens(path)
    if not (alone and game.takes_a_person(card.view)):
        check_can_share(game, card)
    return path


def _game_without_a_model(name: Source | None) -> Game | None:
    try:
        library.find_model(name)
    except library.NoModelYet as lack:
        if not lack.game.how_to_steer:
            raise
        return lack.game
    return None


def open_play(model: Source | None, left: Source | None) -> None:
    if left is None and (game := _game_without_a_model(model)):
        window = window_on_menu()
        start_two_players(window, game) if game.is_for_two else start_alone(window, game)
        return window.run()
    right = _match_model(model, left is None)
    opponent = None if left is None else _match_model(left)
    window = window_on_menu()
    if opponent:
        start_duel(window, opponent, right)
    elif model is None:
        window.push(PlaySetupScene(window))
    else:
        challenge(window, right, goes_easy=False)
    window.run()


def open_tournament(
    sources: Sequence[Source], env: str | None, seed: int, rounds: int, csv: Path | None
) -> None:
    for source in sources:
        if not Path(source).expanduser().exists():
            library.find_model(source)
    window = window_on_menu()
    window.push(TournamentScene(window, sources, env, seed, rounds, csv))
    window.run()


def open_training(request: Request) -> None:
    window = window_on_menu()
    start_training(window, *request).open()
    window.run()


def open_teach(source: Source | None) -> None:
    run = None if source is None else library.find_run(source)
    if run and run.settings().teacher.kind != "person":
        raise ArcadeError(f"{source} is not taught by a person. Leave it out to start a run that is.")
    window = window_on_menu()
    if run:
        TrainingScene(window, library.add_run(run)).open()
    else:
        open_teaching(window)
    window.run()


def open_run(source: Source) -> None:
    run = library.add_run(library.find_run(source))
    window = window_on_menu()
    window.push(TrainingScene(window, run))
    window.run()
