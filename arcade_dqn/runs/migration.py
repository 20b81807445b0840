"""The one place that knows earlier formats. Each function takes what was read, and returns today's form."""

from typing import Any

import numpy as np

from arcade_dqn.settings.resolve import Given, Layer, as_layer

Values = dict[str, Any]
# Format 1's defaults where they differ from today's, or from today's presets.
_DEFAULTS_1 = {"env": "ALE/Pong-v5", "preset": "pong", "value_range": 10.0, "finalists": 0}
_DEFAULTS_1 |= {"normalise_observations": False, "normalise_rewards": False, "black": 0.0, "white": 255.0}
_DEFAULTS_1 |= {"lanes": [], "focus_rows": 0, "flipped_actions": [], "hide_opponent": 0.0}
_DEFAULTS_1 |= {"fovea": 0, "motion": False, "conv_norm": False, "squash_rewards": False, "ending_cost": 0.0}


def is_printed_preset(layer: Layer) -> bool:
    """`arcade-dqn presets NAME` printed every setting, even those that exclude each other, and no format."""
    return {"value_bins", "loss", "epsilon_steps", "epsilon_decay"} <= layer.keys()


def settings(layer: Layer, version: int, obeys_edits: bool = False) -> Layer:
    """In format 1 a number above 0 picked the loss and the way of exploring."""
    if version > 1:
        return layer
    place = next((given.place for given in layer.values()), "")
    layer = {name: Given(value, place) for name, value in _DEFAULTS_1.items()} | layer

    def value(name: str) -> Any:
        return layer.get(name, Given(0)).value

    # A loss that a user typed beside the bins was ignored then. Now the two are refused together.
    if value("value_bins") and not (obeys_edits and value("loss") == "squared"):
        layer["loss"] = Given("histogram")
    elif not value("value_bins"):
        del layer["value_range"]
    decays = str(value("epsilon_decay")) not in ("0", "0.0")
    return layer | as_layer({"epsilon_schedule": "decay" if decays else "linear"})


def card(values: Values) -> Values:
    if values["format"] > 1:
        return values
    network = dict(values["network"])
    bins = {name: network.pop(name, usual) for name, usual in (("value_bins", 0), ("value_range", 10.0))}
    trained = values["training"]["settings"]
    is_table = trained.get("learner", "dqn") != "dqn"
    if (trained.get("preset"), trained.get("max_episode_steps")) == ("selfplay", 6000):
        del trained["max_episode_steps"]  # that was for the league's games, which now end by themselves
    return values | {
        "game": {"env": values["env"]},
        "network": None if is_table else network,
        "bins": bins if bins["value_bins"] else None,
    }


def checkpoint(state: Values) -> Values:
    if state["format"] > 1:
        return state
    given = state["settings"] = {
        name: each.value for name, each in settings(as_layer(state["settings"]), 1).items()
    }
    loop, scoreboard, games = state["loop"], state["scoreboard"], len(state["loop"]["games"])
    state["idle_seconds"] = 0.0
    if given["epsilon_schedule"] == "decay":
        state["explored"] = scoreboard["episodes"]
    loop.setdefault("latest", np.zeros(games, np.int64))
    for index, row in enumerate(loop["games"]):
        if row["game"] and "emulator" in row["game"]:
            share = given["sticky_games"]
            is_sticky = int((index + 1) * share) > int(index * share)
            row["game"].setdefault("sticky", given["sticky"] * is_sticky)
    loop["learner"] |= {"ever_allowed": True, "has_met_a_reward": True}
    if replay := loop["learner"].get("replay"):
        replay["masks"] = np.ones(1, bool)  # for all its rows
    scoreboard["surprises"] = scoreboard.pop("finds", 0)
    scoreboard.setdefault("latest_rewards", np.zeros(games))
    state["snapshots"]["record"] = state["snapshots"].pop("best_form")
    if teaching := state.get("teaching"):
        rng, weights = np.random.default_rng(given["seed"]).bit_generator.state, teaching["model"]
        teaching["model"] = {"average": weights, "learning": weights, "optimizer": {}, "rng": rng}
        teaching |= {"has_begun": False, "rng": rng, "clips": {"latest": [], "starts": [], "taken": []}}
    return state
