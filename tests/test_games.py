import gymnasium
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from arcade_dqn.config.resolve import as_layer, resolve
from arcade_dqn.config.settings import Architecture, Rules, View
from arcade_dqn.deep.network import QNetwork
from arcade_dqn.deep.policy import Policy
from arcade_dqn.envs import pong
from arcade_dqn.envs.catalog import find_env, make_game, opponents, spaces_of
from arcade_dqn.envs.history import History
from arcade_dqn.envs.pixels import Shrinker
from arcade_dqn.envs.pong import Place, Pong, Push
from arcade_dqn.envs.pool import GamePool
from arcade_dqn.envs.sparring import landing
from arcade_dqn.errors import ArcadeError
from arcade_dqn.play.agent import Agent
from arcade_dqn.store.model_file import ModelCard, Training

PONG_VIEW = resolve().part(View)


@pytest.mark.parametrize("preset", ["pong", "atari"])
def test_an_agent_in_the_stock_game_sees_what_it_saw_in_training(preset):
    settings = resolve(as_layer({"preset": preset, "noops": 0, "sticky": 0}))
    view, design, spaces = settings.part(View), settings.part(Architecture), spaces_of(settings.env, settings)
    training = Training(settings={}, step=0, seconds=0)
    card = ModelCard(env=settings.env, view=view, network=design, training=training, **spaces._asdict())
    agent = Agent(Policy(QNetwork(design, view, spaces)), card)
    stock = gymnasium.make(settings.env, frameskip=1, repeat_action_probability=0)
    observation, _ = stock.reset(seed=1)
    game, rng = make_game(settings, view, seed=0, index=0), np.random.default_rng(0)
    history = History(view, game.reset()[None])
    for _ in range(150):
        choice = int(rng.integers(len(spaces.actions)))
        for _ in range(4):
            assert agent.act(observation) in spaces.actions
            agent.overruled(spaces.actions[choice])
            observation, *_ = stock.step(spaces.actions[choice])
        assert np.array_equal(agent.history.frames, history.frames)
        assert np.array_equal(agent.history.actions, history.actions)
        history.push(np.array([choice]), game.step(choice, 0).frame[None])
    assert history.frames.any()


def test_area_shrinking_is_the_plain_mean():
    screen = np.random.default_rng(0).integers(256, size=(210, 160), dtype=np.uint8)
    small = Shrinker(View(height=42, width=40))(screen)
    assert abs(small - screen.reshape(42, 5, 40, 4).mean((1, 3))).max() <= 0.5001


@given(st.integers(45, 178), st.integers(12, 146))
def test_the_tiny_picture_keeps_the_balls_place_and_mirrors_exactly(row, column):
    screen = np.full((210, 160), 87, np.uint8)
    screen[row : row + 4, column : column + 2] = 236
    small = Shrinker(PONG_VIEW)(screen)
    rows, columns = ((np.arange(cells) + 0.5) * 160 / cells for cells in small.shape)
    assert 34 + small.sum(1) @ rows / small.sum() == pytest.approx(row + 2, abs=0.5)
    assert small.sum(0) @ columns / small.sum() == pytest.approx(column + 1, abs=0.5)
    assert np.array_equal(Shrinker(PONG_VIEW)(screen[:, ::-1]), small[:, ::-1])


def test_games_are_the_same_in_any_number_of_processes():
    rules, played = Rules(games=3, sticky=0.25, max_episode_steps=40), []
    for workers in (0, 2):
        with GamePool(rules, PONG_VIEW, seed=5, workers=workers) as pool:
            pool.first_frames()
            for actions in np.random.default_rng(0).integers(3, size=(41, 3)):
                pool.send(actions)
                played.append(pool.receive())
    for alone, shared in zip(played[:41], played[41:], strict=True):
        assert all(map(np.array_equal, alone, shared))
    assert played[39].over.all() and not played[39].terminal.any(), "a time limit is no real ending"
    assert played[40].restarted.all()


def test_a_dead_worker_is_an_error_not_a_hang():
    with GamePool(Rules(), PONG_VIEW, seed=0, workers=1) as pool:
        pool._groups[0]._process.kill()
        with pytest.raises(ArcadeError, match="ended unexpectedly"):
            pool.first_frames()


def test_a_lost_life_ends_the_return_but_not_the_game():
    game = make_game(Rules(env="ALE/Breakout-v5", return_ends="life"), View(), seed=0, index=0)
    game.reset()
    endings = []
    while not (endings and endings[-1]):
        if (outcome := game.step(1, 0)).terminal:
            endings.append(outcome.over)
    assert endings == [False] * 4 + [True]


@pytest.mark.parametrize("typed", ["pong", " Pong ", "ale/pong-v5", "PongNoFrameskip-v4", "Pong-v5"])
def test_a_game_by_any_of_its_names(typed):
    assert find_env(typed) == "ALE/Pong-v5"


def test_the_league_is_shared_out_as_asked():
    assert opponents(Rules(games=4, league_scripted=0.5, league_snapshots=0.25)) == [
        "snapshot",
        "script",
        "script",
        "console",
    ]


def test_a_sparring_partner_foresees_bounces():
    assert landing(79, 100, slope=2) == 120
    assert landing(79, pong.BALL_BOTTOM - 5, slope=2) == pong.BALL_BOTTOM - 15


def test_the_left_paddle_moves_as_the_real_right_one_does():
    game, rng = Pong(), np.random.default_rng(0)
    game.reset(two_players=True)
    for frame in range(2000):
        if frame % 4 == 0:
            push = Push(rng.integers(-1, 2))
        game.advance(push, push)
        assert frame < 2 or abs(game.paddle("left") - game.paddle("right")) <= 3


def test_the_serve_goes_to_whoever_lost_the_point():
    game, loser, serves, waiting = Pong(), "left", [], True
    game.reset(two_players=True)
    for _ in range(3000):
        ball = game.ball()
        follows = Place(ball[1] - 6 if ball else pong.HIGHEST)
        hides = Place(pong.HIGHEST if not ball or ball[1] > 125 else pong.LOWEST)
        point = game.advance(*((hides, follows) if len(serves) % 3 else (follows, hides)))
        if waiting and ball and 8 < abs(ball[0] - 127) < 20:
            serves.append((loser, "left" if ball[0] < 127 else "right"))
            waiting = False
        if point:
            loser, waiting = "left" if point > 0 else "right", True
    assert len(serves) > 8 and set(serves) == {("left", "left"), ("right", "right")}


@pytest.mark.parametrize("place", [40, 75, 200])
@pytest.mark.parametrize("held", [1, 3, 40])
def test_a_placed_paddle_stays_when_an_agent_takes_it_back(place, held):
    game = Pong()
    for _ in range(10):
        game.advance(Push.NONE, Push.NONE)
    for _ in range(held):
        game.advance(Push.NONE, Place(place))
    for _ in range(60):
        game.advance(Push.NONE, Push.NONE)
        assert abs(game.paddle("right") - place) <= 2
