import copy

import gymnasium
import numpy as np
import pytest

import arcade_dqn
from arcade_dqn.envs.history import History
from arcade_dqn.envs.live import Controls
from arcade_dqn.envs.pong.cartridge import BALL_Y, TIMER, PongEmulator, Push
from arcade_dqn.envs.pong.hand import Hand
from arcade_dqn.envs.pong.levels import LEVELS, Misjudgement
from arcade_dqn.envs.pong.rallies import Restless
from arcade_dqn.envs.registry import DEFAULT
from arcade_dqn.play.match import Match, Seat
from arcade_dqn.play.saliency import SaliencyOverlay


@pytest.fixture(scope="module")
def champion():
    return arcade_dqn.load_agent("champion")


def played_out(match):
    for _ in range(60_000):
        match.advance({})
        if match.now.over:
            return match.now.left, match.now.right
    raise AssertionError("the match never ended")


def test_the_bundled_model_beats_the_console_in_the_stock_game():
    agent = arcade_dqn.load_agent("pong")
    env = gymnasium.make("ALE/Pong-v5", frameskip=1)
    (observation, _), score, over = env.reset(seed=0), 0, False
    while not over:
        action = agent.act(observation)
        assert type(action) is int
        observation, reward, over, *_ = env.step(action)
        score += reward
    assert score >= 14


def test_a_wrong_observation_is_named(champion):
    with pytest.raises(arcade_dqn.ArcadeError, match="210x160 RGB"):
        champion.clone().act(np.zeros((84, 84)))


@pytest.mark.parametrize("side", ["left", "right"])
def test_the_champion_beats_the_easiest_level_from_either_side(champion, side):
    seats = [Seat("", champion), Seat("", champion, level=LEVELS[0])]
    left, right = played_out(Match(DEFAULT, *(seats if side == "right" else seats[::-1]), points=5, seed=0))
    assert (left > right) == (side == "left")


def test_the_champion_beats_an_idle_paddle(champion):
    left, right = played_out(
        Match(DEFAULT, Seat("", champion), Seat("", person_plays=True), points=5, seed=0)
    )
    assert right == 5 and left <= 1


def paddle_rows(screen):
    return np.flatnonzero((screen[34:194, 141] == (92, 186, 92)).all(1))


@pytest.mark.parametrize(
    ("offset", "overshoot", "shift"), [(0, 0, 0), (5, 0, 5), (0, 0.25, -10), (-3, 0.1, -7)]
)
def test_a_weak_level_sees_its_paddle_out_of_place_and_all_else_as_it_is(offset, overshoot, shift):
    screen = Match(DEFAULT, Seat("", person_plays=True), seed=0).now.screen
    screen[40:44, 141:143] = 236  # a ball in its lane
    seen = Misjudgement(100, offset, overshoot).seen(screen, "right", 140)
    assert np.array_equal(paddle_rows(seen), paddle_rows(screen) + shift) and len(paddle_rows(seen)) == 16
    assert (seen != screen).any(2).sum() == 2 * 4 * abs(shift)


def test_the_rookie_goes_for_the_ball_and_misses_it_narrowly(champion):
    match, gaps = Match(DEFAULT, Seat("", champion, level=LEVELS[0]), seed=0), []
    while len(gaps) < 8:
        match.advance({})
        if match.env.emulator.ball_distance("right") == 0:
            gap = abs(match.env.emulator.ball()[1] - 6 - match.env.emulator.paddle("right"))
            gaps += [gap] * (gap > 11)
        assert not match.now.over
    assert np.median(gaps) < 30  # one that stood still would be out by a third of the court, 53


def test_a_rally_that_comes_round_again_is_played_otherwise_until_a_point_is_won():
    near, far, gone = (
        History(np.array([[[row]]]), np.zeros((1, 0))) for row in ([9, 0, 9, 9], [9, 9, 0, 9], [9, 0, 0, 9])
    )
    choose, q = Restless(), np.array([[0.5, 0.47, -1]])
    assert [choose(near, q)[0] for _ in range(2)] == [0, 0]
    lost, won = copy.copy(choose), copy.copy(choose)
    assert choose(near, q) == 1
    assert [lost(sight, q)[0] for sight in (gone, near)] == [0, 1]
    assert [won(sight, q)[0] for sight in (far, gone, near)] == [0, 0, 0]


def test_a_match_outlasts_the_cartridges_timer():
    def has_a_ball_later(advance, ale):
        ale.setRAM(TIMER, 254)
        return any([advance() or ale.getRAM()[BALL_Y] for _ in range(1200)][-200:])

    stock, ours = DEFAULT.cartridge.start(), PongEmulator(DEFAULT.cartridge.start())
    assert not has_a_ball_later(lambda: stock.act(0), stock)
    assert has_a_ball_later(lambda: ours.advance(Push.NONE, Push.NONE), ours.ale)


def test_after_a_rewind_the_same_game_plays_again(champion):
    match, screens = Match(DEFAULT, Seat("", champion), seed=0), []
    for _ in range(700):
        match.advance({})
        screens.append(match.now)
    assert sum(iter(match.rewind, False)) == 600 and match.was_rewound
    for moment in screens[100:]:
        match.advance({})
        assert np.array_equal(match.now.screen, moment.screen) and match.now[1:] == moment[1:]


def test_the_agent_keeps_watching_while_a_person_plays(champion):
    seat = Seat("", champion, person_plays=True)
    match = Match(DEFAULT, seat, seed=0)
    for _ in range(100):
        match.advance({"right": Controls(y=0.1)})
    shown = match.now.screen
    seat.person_plays = False
    match.advance({})
    fresh = Seat("", champion).agent
    fresh.act(shown)
    assert np.array_equal(seat.agent.history.frames[0, -1], fresh.history.frames[0, -1])
    assert len({frame.tobytes() for frame in seat.agent.history.frames[0]}) == champion.card.view.stack


def test_the_paddle_is_drawn_under_the_pointer_on_the_next_frame():
    match = Match(DEFAULT, Seat("", person_plays=True), Seat("", person_plays=True), seed=0)
    for row in (120, 100, 85, 70, 90):
        match.advance({"left": Controls(pointer=row), "right": Controls(pointer=row)})
        for column, colour in ((17, (213, 130, 74)), (141, (92, 186, 92))):
            rows = 34 + np.flatnonzero((match.now.screen[34:194, column] == colour).all(1))
            assert rows.mean() == pytest.approx(row, abs=2)


def test_a_held_key_speeds_up_and_a_released_one_stops_dead():
    hand = Hand()
    moves = [hand.move(Controls(y=y), 0).position for y in (1, 1, 1, 0, -1)]
    assert 0 < moves[0] < moves[1] < moves[2] and moves[3:] == [0, -moves[0]]


def test_saliency_lights_up_only_around_what_is_on_the_court(champion):
    match = Match(DEFAULT, Seat("", champion), seed=0)
    while not (match.env.emulator.ball() and match.env.emulator.ball()[0] > 165):
        match.advance({})
    heat = match.featured.agent.saliency()
    assert heat.max() == 1 and not heat[:34].any() and (heat == 0).mean() > 0.6
    assert heat[match.env.emulator.ball()[1] - 13, match.env.emulator.ball()[0] - 50] > 0.1
    lit = SaliencyOverlay()(match)
    assert lit[np.unravel_index(heat.argmax(), heat.shape)][2] > 190 > np.median(lit[:, :, 2])


@pytest.mark.parametrize(
    "game",
    [{"env": "breakout"}, {"env": "breakout", "observation": "ram", "conv": ""}, {"env": "CartPole-v1"}],
)
def test_other_games_train_and_can_be_shown(tmp_path, game):
    run = arcade_dqn.train(
        out=tmp_path / "run", steps=400, games=2, warmup_steps=0, replay_size=1000, workers=0, **game
    )
    match = Match.solo(arcade_dqn.load_agent(run), "", seed=0)
    for _ in range(5):
        match.advance({})
    assert match.now.screen.ndim == 3 and len(match.now.estimates) == 5
