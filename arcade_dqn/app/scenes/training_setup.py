"""Setting a run up: a new one, or an earlier one again with a change."""

import random
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from typing import get_origin

from pygame import FRect

from arcade_dqn.app import theme
from arcade_dqn.app.painter import Painter
from arcade_dqn.app.preview import find_gpu
from arcade_dqn.app.scenes.scene import Scene
from arcade_dqn.app.scenes.shelf import ShelfScene
from arcade_dqn.app.scenes.typing import TypingDialog
from arcade_dqn.app.scroll_list import ScrollList
from arcade_dqn.app.settings_form import SettingsForm
from arcade_dqn.app.widgets import Button, Choice, Widgets
from arcade_dqn.app.window import Window
from arcade_dqn.envs.registry import DEFAULT, game_of
from arcade_dqn.envs.shelf import Listed
from arcade_dqn.runs import keeping
from arcade_dqn.runs.run_folder import RunFolder
from arcade_dqn.settings.environment import GameId
from arcade_dqn.settings.presets import preset_values, presets
from arcade_dqn.settings.run import FIELDS, Settings

MINUTES = (1, 3, 5, 10, 15, 20, 30, 60, 120)
LIST, HELP = FRect(330, 50, 298, 255), FRect(330, 311, 298, 39)
PRESETS = [name for name in presets() if "teacher" not in preset_values(name)]


def _suits(preset: str, game: GameId) -> bool:
    """Those made for this game, and the family of its usual one: `atari` and `atari-ram`."""
    family, usual = preset.split("-")[0], game_of(game).preset({})
    return preset_values(preset)["env"] == game.env or family == usual.split("-")[0]


class TrainingSetupScene(Scene):
    """`start` gets the settings, and the folder if the user has named one."""

    def __init__(
        self,
        window: Window,
        start: Callable[[Settings, RunFolder | None], object],
        origin: RunFolder | None = None,
        game: GameId | None = None,
    ) -> None:
        super().__init__(window)
        self.title, self._origin, self._begin, self.name = (
            "RUN AGAIN" if origin else "TRAIN",
            origin,
            start,
            "",
        )
        names, self._game = {name: name for name in PRESETS}, dict[str, str]()
        self.game = Button("", self._ask_game, FRect(76, 77, 236, 23), enabled=not origin)
        self.preset = Choice("Preset", FRect(12, 104, 300, 23), names, self._start_over)
        self.preset.value, self.preset.enabled = DEFAULT.preset({}), not origin
        self.device = Choice("Device", FRect(12, 158, 300, 23), {"cpu": "CPU"})
        self.minutes = Choice("Time", FRect(12, 185, 300, 23), {0.0: ""}, self._set_time)
        self._name = Button("", self._ask_name, FRect(76, 50, 236, 23))
        self.list = ScrollList[str](LIST, 17, [], self._draw_setting, self._edit)
        go = Button("START", self._start, FRect(76, 216, 236, 30), size=2)
        column = [self._name, self.game, self.preset, self.device, self.minutes, go]
        self.widgets = Widgets([*column, self.list, self.back_button()], focus=self.list if origin else go)
        self._gpu: Future[bool] | None = window.background.submit(find_gpu)
        self._choose_game(game) if game else self._start_over()

    def _ask_game(self) -> None:
        def choose(listed: Listed) -> None:
            self._choose_game(listed.id)
            self.window.pop()

        self.window.push(ShelfScene(self.window, choose))

    def _choose_game(self, game: GameId) -> None:
        """It brings its own preset, and only those that suit it stay on the dial."""
        chosen = {"env": game.env, "env_source": game.env_source}
        self.form, self._game = SettingsForm(chosen | {"seed": random.randrange(10**6)}), chosen
        self.preset.options = {name: name for name in PRESETS if _suits(name, game)}
        self._show()

    def _start_over(self) -> None:
        if self._origin:
            was_on_a_gpu = self._origin.settings().hardware.device == "cuda"  # this machine may have none
            self.form = SettingsForm({"device": "auto" if was_on_a_gpu else None}, self._origin.config)
        else:
            self.form = SettingsForm(
                self._game | {"preset": self.preset.value, "seed": random.randrange(10**6)}
            )
        self._show()

    def _show(self) -> None:
        settings, selected = self.form.settings, self.list.entries and self.list.entry
        self.list.entries = names = self.form.names
        self.list.select(names.index(selected) if selected in names else 0)
        self.game.label = game_of(settings.game).title
        self.preset.options.setdefault(settings.preset, settings.preset)
        self.preset.value, self.minutes.value = settings.preset, settings.budget.minutes
        usual = self.form.usual["minutes"]
        self.minutes.options = {
            minutes: f"{minutes:g} minute{'s' * (minutes != 1)}" if minutes else "as long as its steps take"
            for minutes in sorted({usual, self.minutes.value, *MINUTES})
        }

    def _set_time(self) -> None:
        self._change("minutes", self.minutes.value or None)

    def _change(self, name: str, value: object) -> None:
        self.form.change(name, value)
        self._show()

    def _ask_name(self) -> None:
        def accept(text: str) -> None:
            self.name = text and keeping.new_run(text).name

        about = "What to call this run. Without a name, it goes by its game and the time."
        self.window.push(TypingDialog(self.window, "Name", about, self.name, accept))

    def _edit(self) -> None:
        name, form = self.list.entry, self.form
        options, kind = form.options(name), FIELDS[name].annotation
        if kind is bool:
            return self._change(name, form.text(name) == "off")

        def following(text: str) -> str:
            return options[(options.index(text) + 1) % len(options) if text in options else 0]

        def scaled(text: str, factor: float) -> str:
            with suppress(ValueError, OverflowError):
                return str(round(float(text) * factor)) if kind is int else f"{float(text) * factor:.6g}"
            return text

        shortcuts = [("Next choice", following)] if options else []
        if kind in (int, float):
            shortcuts = [("Half", lambda text: scaled(text, 0.5)), ("Double", lambda text: scaled(text, 2))]
        is_list = (
            get_origin(kind) is tuple
        )  # an empty one is a value; any other empty text takes the change back

        def accept(text: str) -> None:
            self._change(name, text.split() if name == "env_arg" else text if text or is_list else None)

        self.window.push(
            TypingDialog(self.window, name, self._help(name), form.text(name), accept, *shortcuts)
        )

    def _help(self, name: str) -> str:
        options = self.form.options(name) if FIELDS[name].annotation is not bool else []
        return f"{FIELDS[name].description}{f' ({", ".join(options)})' if options else ''}"

    def update(self) -> None:
        if self._gpu and self._gpu.done():
            if self._gpu.result():
                self.device.options, self.device.value = {"cuda": "NVIDIA GPU", "cpu": "CPU"}, "cuda"
            self._gpu = None

    def _start(self) -> None:
        device = None  # with nothing to choose from, it stays as it was
        if "cuda" in self.device.options:
            device = "auto" if self.device.value == "cuda" else "cpu"  # a table stays on the CPU
        self._begin(
            self.form.made(**{"device": device} if device else {}),
            keeping.new_run(self.name) if self.name else None,
        )

    def _draw_setting(self, painter: Painter, box: FRect, name: str, selected: bool) -> None:
        ink = theme.CYAN if name in self.form.changes else theme.TEXT
        used = painter.text(name, box.x + 8, box.y + 4, theme.GOLD if selected else theme.DIM)
        painter.text(
            self.form.text(name) or "-", box.right - 8, box.y + 4, ink, align="right", room=box.w - used - 28
        )

    def draw(self, painter: Painter) -> None:
        self._name.label = self.name or "give it one"
        super().draw(painter)
        painter.text("Name", 12, 57, theme.GOLD if self.widgets.focus is self._name else theme.DIM)
        painter.text("Game", 12, 84, theme.GOLD if self.widgets.focus is self.game else theme.DIM)
        painter.paragraph(presets().get(self.preset.value, ""), FRect(76, 131, 236, 24))
        painter.text("SETTINGS: choose one to change it", LIST.x, 37, theme.DIM)
        painter.paragraph(self._help(self.list.entry), HELP, theme.TEXT)
        note = (
            f"It learns {self.game.label} from the game and its score alone. "
            "You can leave the screen, or stop, at any time."
        )
        if self._origin:
            note = f"All is as in {self._origin.name}, the seed too. Change one thing, and compare the two."
        below = painter.paragraph(note, FRect(76, 256, 236, 48))
        changed = ", ".join(f"{name} {self.form.text(name)}" for name in self.form.changes)
        painter.paragraph(changed and f"Changed: {changed}", FRect(76, below + 8, 236, 48), theme.CYAN)
