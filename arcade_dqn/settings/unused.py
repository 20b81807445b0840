"""No setting is accepted and then ignored."""

from collections.abc import Mapping

from arcade_dqn.errors import ArcadeError
from arcade_dqn.settings.resolve import Given, Layer, as_text, is_off
from arcade_dqn.settings.run import FIELDS, VARIANTS, Settings

# Settings that do nothing while the ones on the right are all off.
_NEEDS = {
    "band_rows": ["band_filters"],
    "motion": ["fovea"],
    "conv_norm": ["conv"],
    "hide_opponent": ["lanes"],
    "layer_norm": ["hidden"],
    "weight_exponent": ["priority_exponent"],
    "repeating_games": ["epsilon_repeat"],
    "sticky_games": ["sticky"],
    "late_sticky": ["sticky"],
    "late_steps": ["late_gamma", "late_sticky"],
}
_OF_REWARDS = ("clip_rewards", "squash_rewards", "return_ends", "ending_cost", "reward")


def unused_settings(settings: Settings) -> dict[str, str]:
    """Each setting that would do nothing in this run, and the setting that is the cause."""
    values = settings.flat()
    unused = {name: needs[0] for name, needs in _NEEDS.items() if not any(map(values.get, needs))}
    for choice in filter(values.__contains__, VARIANTS):  # outer choices first; an inner one says more
        theirs = (name for part in VARIANTS[choice] for name, *_ in part.declared(choice))
        unused |= {name: choice for name in theirs if name not in values}
    if values.get("network"):
        layers = ("conv", "band_filters", "band_rows", "focus_rows", "hidden", "layer_norm", "dueling")
        unused |= dict.fromkeys((*layers, "conv_norm", "past_actions"), "network")
    if settings.teacher.kind != "game":  # the score neither teaches it nor picks its best model
        by_score = (*_OF_REWARDS, "normalise_rewards", "finalists", "best_by")
        unused |= dict.fromkeys(by_score, "teacher")
    if settings.learner.kind != "dqn":
        unused |= dict.fromkeys(("precision", "start_from"), "learner")
    if settings.learner.kind == "value-iteration":
        unused |= dict.fromkeys(("learning_rate", "anneal_share", *_OF_REWARDS), "learner")
    return unused


def check_all_obeyed(settings: Settings, unused: Mapping[str, str], base: Layer, *layers: Layer) -> None:
    for number, layer in enumerate(layers, 1):
        for name in (name for name in layer if name in unused):
            (value, place), cause = layer[name], unused[name]
            # A file may list every setting, as it was before its user or a flag changed others.
            usual = (FIELDS[name].default, base.get(name, Given(None)).value)
            is_listed = place and as_text(value) in map(as_text, usual)
            is_overruled = any(name in later or cause in later for later in layers[number:])
            if not (is_off(name, value) or is_listed or is_overruled):
                shown = settings.flat()[cause]
                raise ArcadeError(f"{place}{name} has no effect with {cause} = {shown}. Leave it out.")
