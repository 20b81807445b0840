"""Boxing for two, on the real emulator."""

from contextlib import closing

import numpy as np
import pytest
from ale_py import roms
from conftest import TINY, settings_for

import arcade_dqn
from arcade_dqn.envs.atari.emulator import grey
from arcade_dqn.envs.atari.env import WholeScreen
from arcade_dqn.envs.boxing.ring import Ring, Stick, X, Y, as_black_sees
from arcade_dqn.envs.boxing.sparring import SparringPartner
from arcade_dqn.envs.live import Controls
from arcade_dqn.envs.registry import DEFAULT, game_named
from arcade_dqn.play.match import Match, Seat

BOXING = game_named("boxing")


def places(ring):
    return [int(ring.ale.getRAM()[axis[corner]]) for corner in ("white", "black") for axis in (X, Y)]


def walk(ring, white, black, frames):
    for _ in range(frames):
        ring.advance(white, black)


def test_each_boxer_obeys_its_own_stick_and_the_stock_cartridge_is_left_alone():
    stock = roms.get_rom_path("boxing").read_bytes()
    ring = Ring(BOXING.cartridge)
    walk(ring, Stick(), Stick(), 50)
    assert places(ring) == [30, 4, 109, 87], "the console doesn't box"
    walk(ring, Stick(1, 0), Stick(0, -1), 10)
    assert places(ring) == [39, 4, 109, 78] and roms.get_rom_path("boxing").read_bytes() == stock


def test_black_sees_what_white_would_in_its_place():
    one, other = Ring(BOXING.cartridge), Ring(BOXING.cartridge)
    walk(one, Stick(0, -1), Stick(0, 1), 100)
    walk(other, Stick(0, 1), Stick(0, -1), 100)
    whites, blacks = other.ale.getScreenRGB(), as_black_sees(one.ale.getScreenRGB())
    for shade in (0, 214):
        centres = [np.argwhere(grey(screen)[38:174, 32:128] == shade).mean(0) for screen in (whites, blacks)]
        assert centres[0] == pytest.approx(centres[1], abs=1)
    shrink = WholeScreen(settings_for({"preset": "boxing-league"}).view)
    quick = BOXING.from_second_seat(shrink(one.ale.getScreenGrayscale(), None, None)[0])
    assert abs(quick.astype(int) - shrink(grey(blacks), None, None)[0]).mean() < 1


@pytest.mark.parametrize("side", ["left", "right"])
def test_a_person_in_either_corner_scores_and_knocks_out(side):
    people = Seat("", person_plays=True), Seat("", person_plays=True)
    with closing(Match(BOXING, *people, seed=0)) as match:
        corner = "white" if side == "left" else "black"
        match.env.ale.setRAM(18 if side == "left" else 19, 0x90)
        partner = None
        while not match.now.over:
            partner = partner if match.now.frame % 300 else SparringPartner(match.rng)
            match.advance({side: Controls(*partner.move(match.env.ring.way_to_opponent(corner)))})
        assert getattr(match.now, side) == match.now.left + match.now.right == 10
        assert match.env.ring.points(corner) == 100


def test_the_league_trains_in_it_and_a_model_takes_either_corner(tmp_path):
    run = arcade_dqn.train("boxing-league", steps=500, league_snapshots=0.25, out=tmp_path / "run", **TINY)
    assert arcade_dqn.record(run, tmp_path / "bout.gif", seconds=0.5, left=run, saliency=True).exists()


def test_no_two_games_share_the_name_of_a_level():
    """The player's record is kept by those names."""
    assert not {level.name for level in BOXING.levels} & {level.name for level in DEFAULT.levels}
