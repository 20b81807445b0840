"""Whether a run is diverging or has stopped learning, and the likely cause, in words."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from arcade_dqn.runs.curves import Curves
from arcade_dqn.runs.words import brief
from arcade_dqn.settings.presets import preset_values, presets
from arcade_dqn.settings.run import FIELDS, OWN_CODE, Settings

FEWEST_GAMES = 5  # in a stretch of the run, for its mean to tell anything
CLEARLY = 3  # standard errors
STRETCHES = 8


def diagnose(curves: Curves, settings: Settings) -> str | None:
    """None while all is well."""
    if settings.teacher.kind != "game" or not curves.status:  # a taught run doesn't play for the score
        return None
    values, status = settings.flat(), curves.status
    suspect = next(_suspects(values), None)
    if symptom := _divergence(curves, max(values["gamma"], values["late_gamma"])):
        return f"{symptom} {cause_of_divergence(settings)}"
    if status.progress < 0.5 or len(stretches := _stretches(curves)) < 3:
        return None
    first, last, best = stretches[0], stretches[-1], max(stretches, key=np.mean)
    was, now = (brief(float(each.mean())) for each in (best, last))
    if _is_above(best, first) and _is_above(best, last) and 2 * last.mean() < best.mean() + first.mean():
        cause = (
            suspect or "it has forgotten its early mistakes. Try a lower learning_rate or more replay_size"
        )
        return f"It is getting worse: the score has fallen from {was} to {now}. Likely cause: {cause}."
    openings = [first[: FEWEST_GAMES * 4**n] for n in range(10)]  # an easy game is learned within the first
    if not any(_is_above(last, opening) for opening in openings) and not settings.start_from:
        if status.epsilon > 0.5:
            suspect = f"{status.epsilon:.0%} of its moves are still random. Try a lower epsilon_end"
        elif not suspect and np.ptp(np.concatenate(stretches)) == 0:
            suspect = (
                "every game pays the same, so it has found nothing to learn. Explore more, or add a reward"
            )
        cause = suspect or "too little experience. Try a larger budget"
        return f"It is not learning: the score, {now}, is no better than at first. Likely cause: {cause}."
    # A level curve may be a game that is mastered, so only a suspect setting makes it worth a word.
    if suspect and status.progress > 0.75 and not _is_above(last, stretches[len(stretches) // 2 - 1]):
        return f"It has stopped learning, at a score of {now}. If that is low, the likely cause: {suspect}."
    return None


def cause_of_divergence(settings: Settings) -> str:
    usual = "steps that are too large. Try a lower learning_rate"
    return f"Likely cause: {next(_suspects(settings.flat(), diverges=True), usual)}."


def _divergence(curves: Curves, gamma: float) -> str | None:
    q, returns = (curves.measured(name, "steps")[1] for name in ("q", "return"))
    if not (len(q) and curves.status and (reward := curves.largest_reward)):
        return None
    is_impossible = abs(q[-1]) * (1 - gamma) > 1.5 * reward
    is_far_out = curves.status.epsilon <= 0.2 and abs(q[-3:]).min() > 5 * max(reward, abs(returns).max())
    if not (is_impossible or is_far_out):
        return None
    return (
        f"It is diverging: it expects {brief(q[-1])}, but the returns that follow are {brief(returns[-1])}."
    )


def _stretches(curves: Curves) -> list[np.ndarray]:
    """The scores of equal shares of the steps so far."""
    steps, scores = curves.scores("steps")
    ends = np.searchsorted(steps, np.linspace(0, steps.max(initial=0), STRETCHES + 1)[1:-1], "right")
    stretches = np.split(scores, ends)
    return (
        [each for each in stretches if len(each) >= FEWEST_GAMES]
        if len(stretches[-1]) >= FEWEST_GAMES
        else []
    )


def _is_above(scores: np.ndarray, others: np.ndarray) -> bool:
    doubt = math.sqrt(scores.var() / len(scores) + others.var() / len(others))
    return bool(scores.mean() > others.mean() + CLEARLY * doubt)


def _suspects(values: dict[str, Any], diverges: bool = False) -> Iterator[str]:
    """Settings that are far from the preset's, in a direction that is known to do that harm."""
    preset = preset_values(values["preset"]) if values["preset"] in presets() else {}
    usual = {name: field.default for name, field in FIELDS.items()} | preset

    def times(name: str) -> float:
        return values.get(name, usual[name]) / usual[name] if usual[name] else 1

    lag, sight = (
        times("target_every") / times("target_tau"),
        (1 - values["gamma"]) / (1 - usual["gamma"] or 1),
    )
    unsteady = [
        ("learning_rate", times("learning_rate") >= 10, "learning_rate is too high"),
        ("target_every", lag <= 0.1, "the target network moves with nearly every update"),
        ("replay_size", times("replay_size") <= 0.05, "the replay holds only its latest moves"),
        ("gamma", sight < 0.05 and usual["gamma"] < 1, "gamma is so near 1 that errors never fade"),
    ]
    slow = [
        ("learning_rate", times("learning_rate") <= 0.1, "learning_rate is too low"),
        ("target_every", lag >= 20, "the target network hardly ever moves"),
        ("update_every", times("update_every") >= 10, "it seldom updates"),
        ("warmup_steps", times("warmup_steps") >= 10, "it waits long before its first update"),
        ("gamma", sight >= 9, "gamma is so low that it sees only the next few steps"),
        ("epsilon_end", values["epsilon_end"] > max(0.25, usual["epsilon_end"]), "many moves stay random"),
    ]
    for name, is_suspect, cause in unsteady + slow * (not diverges):
        if is_suspect:
            yield f"{cause}. Try {name} {usual[name]:g}"
    for name, kind in OWN_CODE.items():
        if values.get(name):
            yield f"your own {kind}. Compare it with a run without"
