"""Hand-ins, the table of scores and the tournament."""

import csv
import json
import shutil
import tarfile
import zipfile

import numpy as np
import pygame
import pytest
from hypothesis import given
from hypothesis import strategies as st
from safetensors.numpy import load_file

import arcade_dqn
from arcade_dqn.app.scenes.tournament import TournamentScene
from arcade_dqn.play import referee, tournament
from arcade_dqn.play.entrants import gathered
from arcade_dqn.play.grading import student_t
from arcade_dqn.play.ratings import Bout, rate
from arcade_dqn.runs.export import write_table
from arcade_dqn.runs.library import bundled_model
from arcade_dqn.runs.model_file import read_card, write_model


def variant(path, name="champion", scale=1.001):
    """A bundled model with slightly other weights, or with none."""
    weights = {key: value for key, value in load_file(bundled_model(name)).items() if "probe" not in key}
    write_model(
        path, read_card(bundled_model(name)), weights | {"head.weight": weights["head.weight"] * scale}
    )
    return path


def zipped(path, files):
    with zipfile.ZipFile(path, "w") as archive:
        for name, source in files.items():
            archive.writestr(name, source if isinstance(source, bytes) else source.read_bytes())
    return path


def table(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return {row["name"]: row for row in csv.DictReader(file)}


@pytest.fixture
def hand_ins(tmp_path, tiny_run):
    folder = tmp_path / "class"
    own = [variant(tmp_path / f"{n}.safetensors", "banana", 1 + n / 10) for n in range(1, 7)]
    (folder / "empty").mkdir(parents=True)
    shutil.copy(own[0], folder / "alex.safetensors")
    shutil.copy(own[0], folder / "alex (1).safetensors")
    run = {"work\\run\\best.safetensors": own[1], "work\\run\\last.safetensors": own[2], "report.pdf": b""}
    zipped(folder / "Zoë.ZIP", run | {"__MACOSX/._best.safetensors": b"", "work/run/checkpoints/a.zip": b""})
    zipped(
        folder / "=1+1.zip", {"inner.zip": zipped(tmp_path / "inner.zip", {"../../m.safetensors": own[2]})}
    )
    zipped(folder / "two.zip", {"a.safetensors": own[3], "b.safetensors": own[4]})
    with tarfile.open(folder / "tarred.tar.gz", "w:gz") as tar:
        tar.add(own[5], "x/y/mine.safetensors")
    variant(folder / "idle.safetensors", "banana", 0)
    shutil.copy(bundled_model("banana"), folder / "cheat.safetensors")
    shutil.copytree(tiny_run, folder / "wrong game")
    (folder / "cut.safetensors").write_bytes(own[0].read_bytes()[:5000])
    (folder / "bad.zip").write_bytes((folder / "two.zip").read_bytes()[:5000])
    zipped(folder / "sb3.zip", {"policy.pth": b"", "data": b""})
    for name in ("essay.docx", ".DS_Store"):
        (folder / name).touch()
    return folder


REASONS = {
    "cheat": "copy of the bundled banana",
    "wrong game": "It plays ALE/Pong-v5, not Bananas-v0",
    "cut": "cut off",
    "bad": "can't be unpacked",
    "sb3": "pickled",
    "empty": "no model",
    "essay.docx": "no model",
}


@pytest.mark.parametrize("as_one_zip", [False, True])
def test_each_hand_in_gets_its_row(hand_ins, cli, tmp_path, as_one_zip):
    source = shutil.make_archive(tmp_path / "all", "zip", tmp_path, "class") if as_one_zip else hand_ins
    code, out, _ = cli("eval", source, "--episodes=4", "--csv", tmp_path / "marks.csv")
    rows, scored = (
        table(tmp_path / "marks.csv"),
        {"alex", "alex (1)", "Zoë", "'=1+1", "two/a", "two/b", "tarred"},
    )
    assert code == 0 and rows.keys() == {*scored, "idle", *REASONS} and len(out.splitlines()) == len(rows) + 1
    assert all(cause in rows[name]["note"] and not rows[name]["mean"] for name, cause in REASONS.items())
    assert "same weights as alex (1)" in rows["alex"]["note"] and list(rows)[len(scored)] == "idle"

    alone = arcade_dqn.evaluate(hand_ins / "alex.safetensors", episodes=4)
    doubt = 3.182 * np.std(alone.scores, ddof=1) / 2
    figures = [float(rows["alex (1)"][name]) for name in ("low", "mean", "high")]
    assert figures == pytest.approx([alone.mean - doubt, alone.mean, alone.mean + doubt], abs=0.01)


def test_named_models_get_a_row_each_and_a_slip_is_refused(cli, refused, tmp_path):
    mine = variant(tmp_path / "mine.safetensors", "banana", 0)
    rows = json.loads(cli("eval", mine, "banana", "--episodes=2", "--json")[1])
    assert [(row["name"], row["note"]) for row in rows] == [("banana", ""), ("mine", "")]
    assert "Did you mean 'banana'" in refused("eval", mine, "bananna")
    assert ".csv" in refused("eval", mine, "--csv", tmp_path / "marks.xlsx")
    assert "game for two" in refused("tournament", mine, "banana")


def test_students_t():
    assert [student_t(n) for n in (1, 4, 19, 1000)] == pytest.approx([12.706, 2.776, 2.093, 1.962], abs=2e-3)


@given(name=st.text(st.characters(exclude_categories=["Cs"], exclude_characters="\0"), min_size=1))
def test_any_name_stays_text_in_a_table(tmp_path_factory, name):
    write_table(path := tmp_path_factory.getbasetemp() / "names.csv", [("name", "mean"), (name, -1.5)])
    ((cell, row),) = table(path).items()
    assert (
        cell in (name, f"'{name}")
        and cell[0] not in "=+-@\t\r"
        and not cell.isdigit()
        and row["mean"] == "-1.5"
    )


def test_ten_points_to_one_is_400():
    ratings = rate(2, [Bout(0, 1, 10_000, 1000)])
    assert ratings.rating == pytest.approx([200, -200], abs=0.1) and ratings.places()[0].tolist() == [1, 2]
    assert rate(2, [Bout(0, 1, 6, 4)]).places()[0].tolist() == [1, 1]


def test_a_difference_that_the_table_claims_is_a_true_one():
    rng, claims, wrong = np.random.default_rng(0), 0, 0
    for _ in range(20):
        strength, pairs = rng.normal(size=20), [rng.choice(20, 2, replace=False) for _ in range(80)]
        won = [
            rng.binomial(20, 1 / (1 + np.exp(strength[b] - strength[a] + rng.normal(0, 0.5))))
            for a, b in pairs
        ]
        rating, doubt = rate(20, [Bout(*pair, n, 20 - n) for pair, n in zip(pairs, won, strict=True)])
        is_ahead = np.greater.outer(rating - doubt, rating + doubt)
        claims, wrong = claims + is_ahead.sum(), wrong + (is_ahead & np.less.outer(strength, strength)).sum()
    assert claims > 500 and wrong == 0


def test_an_endless_rally_is_drawn(monkeypatch):
    monkeypatch.setattr(referee, "LONGEST_RALLY", 200)
    assert referee.Referee([]).play((bundled_model(), bundled_model(), (0,), 2, 10_000)) == (0, 0, 2)


@pytest.fixture
def pong_class(tmp_path, monkeypatch):
    monkeypatch.setattr(tournament, "POINTS_A_SIDE", 4)
    monkeypatch.setattr(tournament, "FRAMES_A_SIDE", 1500)
    variant(tmp_path / "class" / "good.safetensors")
    for name in ("idle", "twin"):
        variant(tmp_path / "class" / f"{name}.safetensors", scale=0)
    variant(tmp_path / "class" / "fruit.safetensors", "banana")
    return tmp_path / "class"


def test_the_stronger_wins_the_tournament(pong_class, cli, tmp_path):
    assert cli("tournament", pong_class, "--rounds=3", "--csv", tmp_path / "cup.csv")[0] == 0
    rows = table(tmp_path / "cup.csv")
    assert list(rows) == ["good", "idle", "twin", "fruit"] and rows["good"]["worst_place"] == "1"
    assert (
        rows["idle"]["lost"] == rows["twin"]["lost"] == rows["good"]["won"]
        and "Bananas" in rows["fruit"]["note"]
    )


def test_swiss_rounds_give_everyone_a_bout_and_new_opponents(tmp_path):
    with gathered([variant(tmp_path / f"{n}.safetensors", scale=n + 2) for n in range(9)]) as field:
        contest = tournament.Tournament(field)
    for _ in range(3):
        pairs = contest._pairs()
        assert len(pairs) == 5 and set(np.ravel(pairs)) == set(range(9))
        contest.bouts += [Bout(a, b, a + 1, b + 1) for a, b in pairs]
    assert len({frozenset(bout[:2]) for bout in contest.bouts}) >= 14


def test_a_dropped_class_plays_in_the_window_and_any_pairing_can_be_watched(pong_class, user):
    user.send(pygame.DROPFILE, file=str(pong_class))
    user.wait_for(lambda: isinstance(user.scene, TournamentScene) and "bouts played" in user.scene.doing)
    user.wait(1)
    assert {"good", "idle", "fruit", "It plays Bananas-v0, not ALE/Pong-v5."} <= set(user.reads())
    user.press("down", "return", "up", "return")
    assert [seat.name for seat in user.wait_for_game().seats.values()] == ["idle", "good"]
