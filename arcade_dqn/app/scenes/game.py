"""The game screen. Watching, taking over and playing a match differ only in who sits in the seats."""

from collections.abc import Callable

import numpy as np
from pygame import FRect

from arcade_dqn.agents.agent import Agent
from arcade_dqn.app import font, game_view, theme
from arcade_dqn.app.clip_recorder import ClipRecorder
from arcade_dqn.app.game_view import COURT, Key
from arcade_dqn.app.inputs import Press
from arcade_dqn.app.mind import draw_mind
from arcade_dqn.app.painter import Painter, fitted
from arcade_dqn.app.scenes.scene import Scene
from arcade_dqn.app.sound import SILENCE
from arcade_dqn.app.user_files import Records, Tally
from arcade_dqn.app.widgets import Widgets, button_row
from arcade_dqn.app.window import Window
from arcade_dqn.envs.live import Controls, Level, Side
from arcade_dqn.errors import ArcadeError
from arcade_dqn.play.match import Match, Seat
from arcade_dqn.play.saliency import SaliencyOverlay

SPEEDS = (0.125, 0.25, 0.5, 1, 2, 4, 8)
BEAT = 40  # frames between the numbers of a countdown


class GameScene(Scene):
    def __init__(self, window: Window, match: Match, title: str, level: Level | None = None) -> None:
        super().__init__(window)
        self.match, self.title, self.level = match, title, level
        self._people = [side for side, seat in match.seats.items() if seat.person_plays]
        # The seat that a person and an agent can pass between them.
        shared = match.seats.get("left", match.seats["right"])
        self.shared_seat = shared if shared.agent and match.env.how_to_steer else None
        self.overlay: SaliencyOverlay | None = None
        self.recorder: ClipRecorder | None = None
        # A map of values is worth reading after the game too.
        self._result_box = game_view.SIDE_PANEL if match.game.has_numbered_states else COURT
        self._begin()

    def _begin(self) -> None:
        for side in self._people:
            self.match.seats[side].person_plays = True
        self.paused = self.rewinding = self._had_help = False
        self.speed = 1.0
        self._tapped: dict[Side, Controls] = {}
        self.countdown = 3 * BEAT if self._people else 0
        self.window.inputs.mouse_steers = False

    @property
    def is_practice(self) -> bool:
        return self._had_help or self.match.was_rewound

    @property
    def _agent(self) -> Agent | None:
        return self.match.featured.agent if self.match.featured else None

    @property
    def _rival(self) -> Seat | None:
        """The seat of a model that a person has challenged, outside the ladder."""
        is_challenge = self._people == ["left"] and not self.level and self.match.game.levels
        return self.match.seats["right"] if is_challenge else None

    def _keys(self) -> list[Key]:
        keys = []
        if self.shared_seat:
            held = self.shared_seat.person_plays
            label = "take over" if not held else "agent plays" if self._people else "hand back"
            keys.append(Key("space", "SPACE", label, held != bool(self._people)))
        if rival := self._rival:
            keys.append(Key("l", "L", "level", rival.level is None))
        keys += [Key("p", "P", "pause", self.paused), Key("n", "N", "step")]
        keys += [Key("-", "-", "slow", self.speed < 1), Key("+", "+", "fast", self.speed > 1)]
        if self.match.can_rewind:
            keys.append(Key("r", "R", "rewind", self.rewinding))
        if self._agent and self._agent.adapter.sees_screen:
            keys.append(Key("i", "I", "inside" if self._rival else "see inside", self.overlay is not None))
        keys.append(Key("c", "C", "clip", self.recorder is not None))
        keys.append(Key("m", "M", "mute", self.window.speaker.muted))
        return [*keys, Key("f", "F", "full"), Key("back", "ESC", "back")]

    def _key_under_pointer(self) -> str | None:
        return game_view.key_at(self._keys(), self.window.inputs.pointer)

    def press(self, press: Press) -> None:
        actions: dict[str, Callable[[], object]] = {
            "space": self._pass_controls,
            "l": self._switch_strength,
            "p": lambda: self._pause(not self.paused),
            "n": self._single_step,
            "-": lambda: self._change_speed(-1),
            "+": lambda: self._change_speed(1),
            "i": self._toggle_overlay,
            "c": self._toggle_clip,
        }
        if press.key == "click" and (key := self._key_under_pointer()):
            self.window.press(Press(key))
        elif self.match.now.over and press.key not in ("i", "c", "l"):
            super().press(press)
        elif press.key == "click" and COURT.collidepoint(press.at):
            self._click_court()
        elif press.key in actions and any(key.name == press.key for key in self._keys()):
            actions[press.key]()
        elif press.key == "interrupt" and self._person_is_playing:
            self._pause(True)
        elif press.key == "back":
            # One slip of a finger must not throw a match away.
            self._pause(True) if self._people and not self.paused else self.go_back()

    @property
    def _person_is_playing(self) -> bool:
        return any(seat.person_plays for seat in self.match.seats.values())

    def _click_court(self) -> None:
        if self.paused or self._people:
            self._pause(not self.paused)
        else:
            self._pass_controls()

    def _pass_controls(self) -> None:
        if self.shared_seat:
            self.shared_seat.person_plays = not self.shared_seat.person_plays
            self._had_help = True
            self.window.inputs.mouse_steers = False  # nothing moves until the mouse moves
            if self.shared_seat.person_plays:
                self.speed = min(self.speed, 1)

    def _switch_strength(self) -> None:
        if rival := self._rival:
            rival.level = None if rival.level else self.match.game.levels[0]

    def _pause(self, paused: bool) -> None:
        if self.paused and not paused and self._person_is_playing:
            self.countdown = max(self.countdown, BEAT)
        self.paused = paused

    def _single_step(self) -> None:
        """As far as the agent's next decision."""
        self.paused = self._had_help = True
        for _ in range(self._agent.adapter.frame_skip if self._agent else 1):
            self._play_frame()

    def _change_speed(self, steps: int) -> None:
        self.speed = SPEEDS[min(max(SPEEDS.index(self.speed) + steps, 0), len(SPEEDS) - 1)]

    def _toggle_overlay(self) -> None:
        self.overlay = None if self.overlay else SaliencyOverlay()

    def _toggle_clip(self) -> None:
        if self.recorder:
            self.window.say(self.recorder.finish())
        self.recorder = None if self.recorder else ClipRecorder(self.match)

    def leave(self) -> None:
        if self.recorder:
            self._toggle_clip()
        self.match.close()

    def update(self) -> None:
        inputs = self.window.inputs
        was_rewinding = self.rewinding
        self.rewinding = self.match.can_rewind and (
            inputs.is_held("r") or (inputs.mouse_down and self._key_under_pointer() == "r")
        )
        if self.rewinding:
            if self.match.rewind() and self.recorder:
                self.recorder.add(self._screen(), np.full(1, SILENCE, np.uint8))
        elif was_rewinding and self._person_is_playing:
            self.countdown = BEAT
        elif self.paused:
            pass
        elif self.countdown:
            if self.countdown % BEAT == 0:
                self.window.speaker.blip(440, 0.08)
            self.countdown -= 1
        else:
            self._had_help |= self.speed < 1
            # A slow game has frames to spare between its steps, and a tap in one of those must count.
            self._tapped |= {side: held for side, held in self._controls().items() if held.moves}
            for _ in range(self.match.frames_due(self.speed)):
                self._play_frame()

    def _play_frame(self) -> None:
        if self.match.now.over:
            return
        held, tapped, self._tapped = self._controls(), self._tapped, {}
        try:
            self.match.advance(held | {side: tap for side, tap in tapped.items() if not held[side].moves})
        except ArcadeError:  # the window says why; here, the game would fail again on every frame
            self.go_back()
            raise
        self.window.speaker.play_frame(self.match.env.sound())
        if self.recorder:
            self.recorder.add(self._screen(), self.match.env.sound())
        if self.match.now.over:
            self._finish()

    def _controls(self) -> dict[Side, Controls]:
        inputs = self.window.inputs
        row = (inputs.pointer[1] - COURT.y) / COURT.h * len(self.match.now.screen)
        shared = len(self._people) == 2
        return {side: inputs.controls(row, side if shared else None) for side in self.match.seats}

    def _finish(self) -> None:
        buttons: list[tuple[str, Callable[[], object]]] = [
            ("Rematch" if self._people and self.match.env.points else "Again", self._again),
            ("Back", self.go_back),
        ]
        won = self.match.now.left > self.match.now.right
        if self.level and won and self.level != self.match.game.levels[-1]:
            buttons.insert(0, ("Next level", self._next_level))
        row = FRect(self._result_box.centerx - 40 * len(buttons), 196, 80 * len(buttons), 21)
        self.widgets = Widgets(button_row(row, *buttons))
        if self.level and not self.is_practice:
            name = self.level.name

            def count(records: Records) -> None:
                tally = records.levels.setdefault(name, Tally())
                tally.won, tally.lost = tally.won + won, tally.lost + (not won)

            self.window.records.change(count)

    def _again(self) -> None:
        self.match.restart()
        self._begin()

    def _next_level(self) -> None:
        assert self.level
        levels, seat = self.match.game.levels, self.match.seats["right"]
        level = self.level = seat.level = levels[levels.index(self.level) + 1]
        seat.name = level.name
        self._again()
        self.window.preferences.change(lambda preferences: setattr(preferences, "level", level.name))

    def _screen(self) -> np.ndarray:
        return self.overlay(self.match) if self.overlay else self.match.now.screen

    def draw(self, painter: Painter) -> None:
        match = self.match
        x = theme.MARGIN + painter.text(self.title, theme.MARGIN, 9, theme.GOLD) + 10
        painter.text(self._caption(), x, 9, theme.DIM, room=COURT.right - x)
        marks = ["practice"] if self.level and self.is_practice else []
        marks += [f"{self.speed:g}× speed"] if self.speed != 1 else []
        painter.text("   ".join(marks), theme.WIDTH - theme.MARGIN, 9, theme.CYAN, align="right")
        if self.recorder:
            painter.text("● recording", game_view.SCOREBOARD.x, 9, theme.RED)
        painter.picture(self._screen(), fitted(match.env.aspect, COURT))
        game_view.draw_scoreboard(painter, match)
        if self._agent:
            draw_mind(painter, game_view.SIDE_PANEL, match, self._agent)
        else:
            game_view.draw_two_player_help(painter, match.env.tip)
        game_view.draw_keys(painter, self._keys(), self.window.inputs.pointer)
        self._draw_over_court(painter)

    def _caption(self) -> str:
        if self.level:
            return f"{self.level.name}: the {self.match.game.bundled_model}'s network, {self.level.handicap}"
        if rival := self._rival:
            return "It goes easy on you. L is full strength" if rival.level else "Full strength. L goes easy"
        if self.shared_seat and self.shared_seat.person_plays:
            return f"You steer: {self.match.env.how_to_steer}"
        if not self._agent:
            return ""
        if len(self.match.seats) == 2 and not self._people:
            return " against ".join(seat.name for seat in self.match.seats.values())
        moves = ", and its own last moves" if self._agent.card.view.past_actions else ""
        return f"The agent sees only the game{moves}"

    def _draw_over_court(self, painter: Painter) -> None:
        if self.rewinding:
            game_view.draw_banner(painter, "◀◀ REWIND", size=1, y=34)
            painter.fill(FRect(COURT.x, COURT.bottom - 4, COURT.w * self.match.rewind_left, 4), theme.CYAN)
        elif self.match.now.over:
            painter.darken(self._result_box)
            game_view.draw_banner(painter, *self._result(), over=self._result_box)
            self.widgets.draw(painter)
        elif self.paused and self._people:
            game_view.draw_banner(painter, "PAUSED", "P or a click goes on, ESC leaves the match")
        elif self.paused:
            game_view.draw_banner(painter, "PAUSED", size=1, y=34)
        elif self.countdown:
            mine = f"You are on the left: {self.match.env.how_to_steer}" if self._people == ["left"] else ""
            starting = not self.match.now.estimates and not self.match.rewind_left
            if starting:
                game_view.draw_banner(painter, str(-(-self.countdown // BEAT)), mine, size=5)
            else:
                game_view.draw_banner(painter, "READY", size=1, y=34)

    def _result(self) -> tuple[str, str]:
        now = self.match.now
        if not self.match.env.points:
            return "GAME OVER", f"Score {game_view.score_text(now.right)}"
        winner: Side = "left" if now.left > now.right else "right"
        name = "You" if self._people == [winner] else game_view.player_name(self.match, winner)
        note = f"{now.left:g} : {now.right:g}"
        tally = self.window.records.value.levels.get(self.level.name) if self.level else None
        if tally and not self.is_practice:
            note += f"     Your record here: {tally.won} won, {tally.lost} lost"
        elif self.level:
            note += "     Practice: not counted"
        if name == "You":
            return "YOU WIN!", note
        loser = game_view.player_name(self.match, "right" if winner == "left" else "left")
        is_clear = name != loser and font.width(name.upper()) <= 90
        return f"{name if is_clear else winner} wins".upper(), note
