"""The settings of a run that is being set up in the window. Each change is checked as it is made."""

from pathlib import Path
from typing import Any, Literal, get_args, get_origin

from arcade_dqn.launch.request import in_use, make_request, unused
from arcade_dqn.settings.resolve import kinds_of
from arcade_dqn.settings.run import BUDGETS, FIELDS, Settings

COMMON = ("env", "learning_rate", "gamma", "epsilon_end", "replay_size", "batch_size", "target_every")
COMMON += ("double", "dueling", "n_step", "hidden", "steps", "seed")  # type: ignore[assignment]
ELSEWHERE = ("preset", "device", "env_source", "loss_function")


class SettingsForm:
    def __init__(self, chosen: dict[str, Any], config: Path | None = None) -> None:
        self._config, self.changes = config, dict[str, Any]()
        self._chosen, self.settings = chosen, make_request(chosen, config).settings
        self.usual = self.settings.flat()

    def made(self, **more: Any) -> Settings:
        return make_request(self._chosen | self.changes | more, self._config).settings

    def change(self, name: str, value: Any) -> None:
        """None takes a change back. If it is refused, all stays as it was."""
        if value == self.text(name):
            return
        changes = {key: old for key, old in self.changes.items() if not (key in BUDGETS and name in BUDGETS)}
        changes = {key: new for key, new in (changes | {name: value}).items() if new is not None}
        chosen = (
            self._chosen | {"preset": None} if name == "env" and value and not self._config else self._chosen
        )
        self.settings = make_request(chosen | changes, self._config).settings
        self._chosen = chosen | {"preset": self.settings.preset}
        self.changes = changes
        if name == "env":  # it has brought its own preset
            self.usual = make_request(
                self._chosen | {"env": changes.get("env")}, self._config
            ).settings.flat()
        elif (
            value is not None
            and name not in (*BUDGETS, "loss")
            and self.settings.flat().get(name) == self.usual.get(name)
        ):
            self.change(name, None)  # or settings that made way for it would stay changed

    @property
    def names(self) -> list[str]:
        """Those that would do something in this run, the common ones first."""
        unset = [name for name in ("mode", "difficulty") if name not in unused(self.settings)]
        names = [name for name in dict.fromkeys([*in_use(self.settings), *unset]) if name not in ELSEWHERE]
        return sorted(names, key=lambda name: COMMON.index(name) if name in COMMON else len(COMMON))

    def text(self, name: str) -> str:
        values = self.settings.flat()
        value = (
            values.get("loss_function")
            if name == "loss" and values.get("loss") == "own"
            else values.get(name, "")
        )
        if isinstance(value, bool):
            return "on" if value else "off"
        return ", ".join(map(str, value)) if isinstance(value, tuple) else str(value).removesuffix(".0")

    @staticmethod
    def options(name: str) -> list[str]:
        """Empty where any text may do."""
        kind = FIELDS[name].annotation
        named = kinds_of(name) or (get_args(kind) if get_origin(kind) is Literal else ())
        return ["off", "on"] if kind is bool else [option for option in named if option != "own"]
