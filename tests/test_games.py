from types import SimpleNamespace

import gymnasium
import numpy as np
import pytest
from conftest import settings_for
from hypothesis import given
from hypothesis import strategies as st

from arcade_dqn.agents.agent import Agent
from arcade_dqn.envs.atari.emulator import grey
from arcade_dqn.envs.atari.env import WholeScreen
from arcade_dqn.envs.history import History
from arcade_dqn.envs.pong import cartridge as pong
from arcade_dqn.envs.pong.cartridge import Place, PongEmulator, Push
from arcade_dqn.envs.pong.sparring import landing
from arcade_dqn.envs.pool import Pool
from arcade_dqn.envs.registry import DEFAULT, find_game, game_of
from arcade_dqn.errors import ArcadeError
from arcade_dqn.settings.environment import GameId, Rules, View

PONG_VIEW, TENT_VIEW = settings_for({}).view, settings_for({"preset": "teach-pong"}).view


def seen(screen, view=PONG_VIEW):
    return WholeScreen(view)(screen, None, None)[0]


def step(envs, action):
    return envs.step([[action, 0]])


@pytest.mark.parametrize(("skip", "all_actions"), [(1, False), (2, True), (4, False)])
@pytest.mark.parametrize(("env", "fovea"), [("pong", 0), ("space_invaders", 0), ("space_invaders", 28)])
def test_an_agent_in_the_stock_game_sees_what_it_saw_in_training(env, fovea, skip, all_actions):
    """Space Invaders' shots flicker, so it matters that no frame is lost."""
    settings = settings_for({"env": env, "fovea": fovea, "noops": 0, "sticky": 0})
    game, rng = game_of(settings.game), np.random.default_rng(0)
    actions = game.spaces(view := game.scouted(settings.view)).actions
    stock = gymnasium.make(
        game.id.env, frameskip=skip, repeat_action_probability=0, full_action_space=all_actions
    )
    policy = SimpleNamespace(q_values=lambda history: rng.random((1, len(actions))))
    card = SimpleNamespace(view=view, actions=actions, masked=False)
    agent = Agent(policy, card, game, None if skip == 1 else stock)
    (observation, _), envs = stock.reset(seed=1), game.make_envs(settings.rules, view, seed=0, indices=[0])
    history = History.begin(view, step(envs, 0).frames)
    for _ in range(150):
        for _ in range(4 // skip):
            observation, *_ = stock.step(agent.act(observation))
        assert np.array_equal(agent.history.frames, history.frames)
        assert np.array_equal(agent.history.actions, history.actions)
        steps = step(envs, agent.choice)
        history.push(np.array([agent.choice]), steps.frames, steps.restarted)
    assert history.frames.any()
    assert np.array_equal(grey(observation), stock.unwrapped.ale.getScreenGrayscale())


@pytest.mark.parametrize(("env", "fovea"), [("Qbert", 0), ("Tetris", 0), ("Pong", 0), ("Seaquest", 28)])
def test_a_fresh_emulator_goes_on_exactly_from_a_saved_state(env, fovea):
    game = game_of(GameId(env=f"ALE/{env}-v5"))
    first, second = (
        game.make_envs(Rules(sticky=0.25), game.scouted(View(fovea=fovea, motion=True)), 0, [0])
        for _ in range(2)
    )
    actions = np.random.default_rng(0).integers(4, size=500).tolist()
    for action in actions[:150]:
        step(first, action)
    second.restore(first.state([None]))
    assert all(np.array_equal(step(first, a).frames, step(second, a).frames) for a in actions[150:])


def test_area_shrinking_is_the_plain_mean():
    screen = np.random.default_rng(0).integers(256, size=(210, 160), dtype=np.uint8)
    small = seen(screen, View(height=42, width=40))
    assert abs(small - screen.reshape(42, 5, 40, 4).mean((1, 3))).max() <= 0.5001


@given(st.integers(45, 178), st.integers(12, 146))
def test_the_tiny_picture_keeps_the_balls_place_and_mirrors_exactly(row, column):
    screen = np.full((210, 160), 87, np.uint8)
    screen[row : row + 4, column : column + 2] = 236
    small = seen(screen, TENT_VIEW)
    rows, columns = ((np.arange(cells) + 0.5) * 160 / cells for cells in small.shape)
    assert 34 + small.sum(1) @ rows / small.sum() == pytest.approx(row + 2, abs=0.5)
    assert small.sum(0) @ columns / small.sum() == pytest.approx(column + 1, abs=0.5)
    for view in (PONG_VIEW, TENT_VIEW):
        assert np.array_equal(seen(screen[:, ::-1], view), seen(screen, view)[:, ::-1])


def test_each_paddle_has_a_column_to_itself():
    emulator = PongEmulator(DEFAULT.cartridge.start())
    while not (emulator.ball() and emulator.ball()[0] > 150):
        emulator.advance(Push.NONE, Place(60))
    screen = emulator.ale.getScreenGrayscale()
    small, ball_alone = seen(screen), np.where(screen == 236, screen, 87).astype(np.uint8)
    assert np.array_equal(small[:, 1:-1], seen(ball_alone)[:, 1:-1]) and small[:, 1:-1].any()
    assert small[:, 0].any() and 0 < small.max() < 255
    assert 34 + 5 * (small[:, -1] @ (np.arange(32) + 0.5)) / small[:, -1].sum() == pytest.approx(53, abs=2)


def test_games_are_the_same_in_any_number_of_processes():
    rules, played = Rules(games=3, sticky=0.25, max_episode_steps=40), []
    for workers in (0, 2):
        with Pool(DEFAULT, rules, PONG_VIEW, seed=5, workers=workers) as pool:
            pool.reset()
            for actions in np.random.default_rng(0).integers(3, size=(41, 3)):
                pool.send(actions)
                played.append(pool.receive())
    for alone, shared in zip(played[:41], played[41:], strict=True):
        assert all(map(np.array_equal, alone, shared))
    assert played[39].over.all() and not played[39].terminal.any(), "a time limit is no real ending"
    assert played[40].restarted.all()


def test_a_dead_worker_is_an_error_not_a_hang():
    with Pool(DEFAULT, Rules(), PONG_VIEW, seed=0, workers=1) as pool:
        pool._shares[0]._process.kill()
        with pytest.raises(ArcadeError, match="ended unexpectedly"):
            pool.reset()


def test_a_lost_life_ends_the_return_but_not_the_game():
    game = game_of(GameId(env="ALE/Breakout-v5")).make_envs(
        Rules(return_ends="life"), View(), seed=0, indices=[0]
    )
    endings = []
    while not (endings and endings[-1]):
        if (outcome := step(game, 1)).terminal:
            endings.append(outcome.over[0])
    assert endings == [False] * 4 + [True]


@pytest.mark.parametrize("typed", ["pong", " Pong ", "ale/pong-v5", "PongNoFrameskip-v4", "Pong-v5"])
def test_a_game_by_any_of_its_names(typed):
    assert find_game(typed)["env"] == "ALE/Pong-v5"


def test_the_league_is_shared_out_as_asked():
    rules = Rules(games=4, league_scripted=0.5, league_snapshots=0.25)
    assert [*map(rules.opponent, range(4))] == [
        "snapshot",
        "script",
        "script",
        "console",
    ]


def test_a_sparring_partner_foresees_bounces():
    assert landing(79, 100, slope=2) == 120
    assert landing(79, pong.BALL_BOTTOM - 5, slope=2) == pong.BALL_BOTTOM - 15


def test_the_left_paddle_moves_as_the_real_right_one_does():
    game, rng = PongEmulator(DEFAULT.cartridge.start()), np.random.default_rng(0)
    game.reset(two_players=True)
    for frame in range(2000):
        if frame % 4 == 0:
            push = Push(rng.integers(-1, 2))
        game.advance(push, push)
        assert frame < 2 or abs(game.paddle("left") - game.paddle("right")) <= 3


def test_the_serve_goes_to_whoever_lost_the_point():
    game, loser, serves, waiting = PongEmulator(DEFAULT.cartridge.start()), "left", [], True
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
    game = PongEmulator(DEFAULT.cartridge.start())
    for _ in range(10):
        game.advance(Push.NONE, Push.NONE)
    for _ in range(held):
        game.advance(Push.NONE, Place(place))
    for _ in range(60):
        game.advance(Push.NONE, Push.NONE)
        assert abs(game.paddle("right") - place) <= 2
