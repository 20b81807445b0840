"""A person in a game for two: against a level of the ladder, against any model, or against a friend."""

from arcade_dqn.app import game_view
from arcade_dqn.app.game_view import Key
from arcade_dqn.app.inputs import Press
from arcade_dqn.app.painter import Painter
from arcade_dqn.app.scenes.game import Buttons, GameScene
from arcade_dqn.app.user_files import Records, Tally
from arcade_dqn.app.window import Window
from arcade_dqn.envs.live import Level
from arcade_dqn.play.match import Match, Seat


class VersusScene(GameScene):
    def __init__(self, window: Window, match: Match, title: str, level: Level | None = None) -> None:
        """With a `level`, it is a rung of the ladder, and the result is kept."""
        super().__init__(window, match, title)
        self.level = level

    @property
    def _rival(self) -> Seat | None:
        """The seat of a model that a person has challenged, outside the ladder."""
        return self.match.seats["right"] if self._people == ["left"] and not self.level else None

    def _keys(self) -> list[Key]:
        keys = super()._keys()
        if rival := self._rival:
            keys = [key._replace(label="inside") if key.name == "i" else key for key in keys]
            keys.insert(1, Key("l", "L", "level", rival.level is None))
        return keys

    def press(self, press: Press) -> None:
        if press.key == "l" and (rival := self._rival):
            rival.level = None if rival.level else self.match.game.levels[0]
        else:
            super().press(press)

    @property
    def _has_won(self) -> bool:
        return self.match.now.left > self.match.now.right

    def _buttons(self) -> Buttons:
        buttons: Buttons = [("Rematch", self._again), ("Back", self.go_back)]
        can_climb = self.level and self._has_won and self.level != self.match.game.levels[-1]
        return [("Next level", self._next_level), *buttons] if can_climb else buttons

    def _finish(self) -> None:
        super()._finish()
        if self.level and not self.is_practice:
            name, won, lost = self.level.name, self._has_won, self.match.now.left < self.match.now.right

            def count(records: Records) -> None:
                tally = records.levels.setdefault(name, Tally())
                tally.won, tally.lost = tally.won + won, tally.lost + lost

            self.window.records.change(count)

    def _next_level(self) -> None:
        assert self.level
        levels, seat = self.match.game.levels, self.match.seats["right"]
        level = self.level = seat.level = levels[levels.index(self.level) + 1]
        seat.name = level.name
        self._again()
        self.window.preferences.change(lambda preferences: setattr(preferences, "level", level.name))

    def _marks(self) -> list[str]:
        return ["practice"] if self.level and self.is_practice else []

    def _draw_game(self, painter: Painter) -> None:
        super()._draw_game(painter)
        if not self._agent:
            game_view.draw_two_player_help(painter, self.match.env)

    def _caption(self) -> str:
        if self.level:
            return f"{self.level.name}: the champion's network, {self.level.handicap}"
        if rival := self._rival:
            return "It goes easy on you. L is full strength" if rival.level else "Full strength. L goes easy"
        return ""

    def _advice(self) -> str:
        return f"You are on the left: {self.match.env.how_to_steer}" if self._people == ["left"] else ""

    def _result(self) -> tuple[str, str]:
        verdict, note = super()._result()
        tally = self.window.records.value.levels.get(self.level.name) if self.level else None
        if tally and not self.is_practice:
            note += f"     Your record here: {tally.won} won, {tally.lost} lost"
        elif self.level:
            note += "     Practice: not counted"
        return verdict, note
