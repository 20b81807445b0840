"""The commands that score models: one, or a whole class's."""

import json
from argparse import Namespace
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from arcade_dqn.cli.terminal import counting, print_table
from arcade_dqn.errors import prints_to_stderr, say
from arcade_dqn.play.entrants import gathered, is_one_model
from arcade_dqn.play.evaluation import evaluate
from arcade_dqn.play.grading import grade
from arcade_dqn.play.tournament import Standing, Tournament
from arcade_dqn.runs.export import check_table_name, write_table
from arcade_dqn.runs.library import bundled_model


def score(options: Namespace) -> None:
    if is_one_model(options.models) and not options.csv:
        return _score_one(options)
    if options.csv:
        check_table_name(options.csv)
    with (
        prints_to_stderr(),
        gathered(options.models or [bundled_model()], options.env) as field,
        counting("games") as show,
    ):
        grades = grade(field, options.episodes, options.sticky, options.seed, options.max_episode_steps, show)
    rows = [
        (each.name, *("-" if x is None else f"{x:+.2f}" for x in (each.mean, each.low, each.high)), each.note)
        for each in grades
    ]
    _report(options, grades, rows, ("name", "mean", "low", "high", "note"))
    if field.game:
        say(f"All played the same {options.episodes} games of {field.game.id}. Low to high: a 95% interval.")


def _score_one(options: Namespace) -> None:
    with prints_to_stderr(), counting("games") as show:
        result = evaluate(
            next(iter(options.models), None), options.episodes, options.sticky, options.seed,
            lambda finished: show(finished, options.episodes), options.max_episode_steps, env=options.env,
        )  # fmt: skip
    if options.json:
        return print(json.dumps(asdict(result)))
    print("Scores:", *(f"{score:g}" for score in result.scores))
    played = f"{len(result.scores)} games of {result.env}, sticky {result.sticky:g}, seed {result.seed}"
    print(f"Mean {result.mean:+.2f} (std {result.std:.2f}) in {played}")
    if result.cut_off:
        print(
            f"{result.cut_off} were cut off at {result.max_episode_steps:,} steps, and count as they stood."
        )
    if result.timed_out:
        print(f"{result.timed_out} ran into the game's own time limit.")


def tournament(options: Namespace) -> None:
    if options.csv:
        check_table_name(options.csv)
    if options.window:
        from arcade_dqn.app.start import open_tournament

        return open_tournament(options.models, options.env, options.seed, options.rounds, options.csv)
    with prints_to_stderr(), gathered(options.models, options.env, for_two=True) as field:
        contest = Tournament(field, options.seed, options.rounds)
        with counting("bouts") as show:
            for _ in contest.play():
                show(contest.bouts_played, contest.bouts_due)
    table = contest.standings()
    _report(options, table, [*map(_standing_row, table)], ("name", "place", "rating", "points", "note"))
    say("One is ahead of another only where their ratings' ranges don't meet. More --rounds narrow them.")


def _standing_row(row: Standing) -> tuple[str, ...]:
    if row.rating is None or row.high is None:
        return row.name, "-", "-", "-", row.note
    return (
        row.name,
        row.place(" to "),
        f"{row.rating:+} ± {row.high - row.rating}",
        f"{row.won:g} : {row.lost:g}",
        row.note,
    )


def _report(options: Namespace, table: Sequence[Any], rows: list[Any], heading: tuple[str, ...]) -> None:
    """The terminal comes first, so that a file that can't be written loses nothing."""
    if options.json:
        print(json.dumps([row._asdict() for row in table]))
    else:
        print_table(rows, heading, words=("name", "note"))
    if options.csv:
        write_table(options.csv, [table[0]._fields, *table])
