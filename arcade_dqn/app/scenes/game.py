"""The game screen: its keys, and time that can be paused, slowed and run backwards."""

from collections.abc import Callable, Mapping

import numpy as np
from pygame import FRect

from arcade_dqn.agents.agent import Agent
from arcade_dqn.app import game_view, theme
from arcade_dqn.app.clip_recorder import ClipRecorder
from arcade_dqn.app.game_view import COURT, Key
from arcade_dqn.app.inputs import Press
from arcade_dqn.app.mind import draw_mind
from arcade_dqn.app.painter import Painter, fitted
from arcade_dqn.app.scenes.scene import Scene
from arcade_dqn.app.sound import SILENCE
from arcade_dqn.app.widgets import Widgets, button_row
from arcade_dqn.app.window import Window
from arcade_dqn.envs.live import Controls, Side
from arcade_dqn.errors import ArcadeError
from arcade_dqn.play.match import Match
from arcade_dqn.play.saliency import SaliencyOverlay

SPEEDS = (0.125, 0.25, 0.5, 1, 2, 4, 8)
BEAT = 40  # frames between the numbers of a countdown
Buttons = list[tuple[str, Callable[[], object]]]


class GameScene(Scene):
    """As it is, it shows agents at play. Its subclasses are for a person who plays to win."""

    court = COURT

    def __init__(self, window: Window, match: Match, title: str) -> None:
        super().__init__(window)
        self.match, self.title = match, title
        self._people = [side for side, seat in match.seats.items() if seat.person_plays]
        # The seat that a person and an agent can pass between them.
        shared = match.seats.get("left", match.seats["right"])
        self.shared_seat = shared if shared.agent and match.env.how_to_steer else None
        self.overlay: SaliencyOverlay | None = None
        self.recorder: ClipRecorder | None = None
        self._begin()

    def _begin(self) -> None:
        for side in self._people:
            self.match.seats[side].person_plays = True
        self.paused = self.rewinding = self._had_help = False
        self.speed, self._frames_since_the_end = 1.0, 0
        self._tapped: dict[Side, Controls] = {}
        self.countdown = 3 * BEAT if self._people else 0
        self.window.inputs.mouse_steers = False

    @property
    def is_practice(self) -> bool:
        return self._had_help or self.match.was_rewound

    @property
    def minded(self) -> Match:
        """The match whose agent's mind is shown."""
        return self.match

    @property
    def _agent(self) -> Agent | None:
        return self.minded.featured.agent if self.minded.featured else None

    def _keys(self) -> list[Key]:
        keys = []
        if self.shared_seat:
            held = self.shared_seat.person_plays
            label = "take over" if not held else "agent plays" if self._people else "hand back"
            keys.append(Key("space", "SPACE", label, held != bool(self._people)))
        keys += [Key("p", "P", "pause", self.paused), Key("n", "N", "step")]
        keys += [Key("-", "-", "slow", self.speed < 1), Key("+", "+", "fast", self.speed > 1)]
        if self.match.can_rewind:
            keys.append(Key("r", "R", "rewind", self.rewinding))
        if self._agent and self._agent.adapter.sees_screen:
            keys.append(Key("i", "I", "see inside", self.overlay is not None))
        keys.append(Key("c", "C", "clip", self.recorder is not None))
        keys.append(Key("m", "M", "mute", self.window.speaker.muted))
        return [*keys, Key("f", "F", "full"), Key("back", "ESC", "back")]

    def _key_under_pointer(self) -> str | None:
        return game_view.key_at(self._keys(), self.window.inputs.pointer)

    def press(self, press: Press) -> None:
        actions: dict[str, Callable[[], object]] = {
            "space": self._pass_controls,
            "p": lambda: self._pause(not self.paused),
            "n": self._single_step,
            "-": lambda: self._change_speed(-1),
            "+": lambda: self._change_speed(1),
            "i": self._toggle_overlay,
            "c": self._toggle_clip,
        }
        if press.key == "click" and (key := self._key_under_pointer()):
            self.window.press(Press(key))
        elif self.match.now.over and press.key not in ("i", "c", "-", "+", "p"):
            # Enter is also FIRE, and one who is still hammering on it should get to see the result.
            if not (press.key == "accept" and self._people and self._frames_since_the_end < BEAT):
                super().press(press)
        elif press.key == "click" and self.court.collidepoint(press.at):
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
        self.recorder = None if self.recorder else ClipRecorder(self.match, self._filmed())

    def leave(self) -> None:
        if self.recorder:
            self._toggle_clip()
        self.match.close()

    def update(self) -> None:
        inputs = self.window.inputs
        was_rewinding = self.rewinding
        self._frames_since_the_end = (self._frames_since_the_end + 1) * self.match.now.over
        self.rewinding = self.match.can_rewind and (
            inputs.is_held("r") or (inputs.mouse_down and self._key_under_pointer() == "r")
        )
        if self.rewinding:
            if self._rewind() and self.recorder:
                self.recorder.add(self._filmed(), np.full(1, SILENCE, np.uint8))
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

    def _rewind(self) -> bool:
        return self.match.rewind()

    def _advance(self, controls: Mapping[Side, Controls]) -> Match | None:
        """Returns the match that is to be heard, or None if there is no more to play."""
        if self.match.now.over:
            return None
        self.match.advance(controls)
        return self.match

    def _play_frame(self) -> None:
        held, tapped, self._tapped = self._controls(), self._tapped, {}
        was_over = self.match.now.over
        try:
            heard = self._advance(held | {side: tap for side, tap in tapped.items() if not held[side].moves})
        except ArcadeError:  # the window says why; here, the game would fail again on every frame
            self.go_back()
            raise
        if heard:
            self.window.speaker.play_frame(heard.env.sound())
            if self.recorder:
                self.recorder.add(self._filmed(), heard.env.sound())
        if self.match.now.over and not was_over:
            self._finish()

    def _controls(self) -> dict[Side, Controls]:
        inputs = self.window.inputs
        row = (inputs.pointer[1] - self.court.y) / self.court.h * len(self.match.now.screen)
        shared = len(self._people) == 2
        return {side: inputs.controls(row, side if shared else None) for side in self.match.seats}

    @property
    def _result_box(self) -> FRect:
        """A map of values is worth reading after the game too."""
        return (
            game_view.SIDE_PANEL if self.match.game.has_numbered_states and not self._people else self.court
        )

    def _buttons(self) -> Buttons:
        return [("Again", self._again), ("Back", self.go_back)]

    def _finish(self) -> None:
        buttons, box = self._buttons(), self._result_box
        row = FRect(box.centerx - 40 * len(buttons), box.centery + 22, 80 * len(buttons), 21)
        self.widgets = Widgets(button_row(row, *buttons))

    def _again(self) -> None:
        self.match.restart()
        self._begin()

    def _screen(self) -> np.ndarray:
        return self.overlay(self.minded) if self.overlay else self.minded.now.screen

    def _filmed(self) -> np.ndarray:
        return self._screen()

    def draw(self, painter: Painter) -> None:
        x = theme.MARGIN + painter.text(self.title, theme.MARGIN, 9, theme.GOLD) + 10
        painter.text(self._caption(), x, 9, theme.DIM, room=COURT.right + 60 - x)
        marks = [*self._marks(), *[f"{self.speed:g}× speed"] * (self.speed != 1)]
        width = painter.text("   ".join(marks), theme.WIDTH - theme.MARGIN, 9, theme.CYAN, align="right")
        if self.recorder:
            painter.text("● recording", theme.WIDTH - theme.MARGIN - width - 12, 9, theme.RED, align="right")
        self._draw_game(painter)
        game_view.draw_keys(painter, self._keys(), self.window.inputs.pointer)
        self._draw_over_court(painter)

    def _marks(self) -> list[str]:
        return []

    def _draw_game(self, painter: Painter) -> None:
        painter.picture(self._screen(), fitted(self.match.env.aspect, COURT))
        game_view.draw_scoreboard(painter, self.match)
        if self._agent:
            draw_mind(painter, game_view.SIDE_PANEL, self.match, self._agent)

    def _caption(self) -> str:
        if self.shared_seat and self.shared_seat.person_plays:
            return f"You steer: {self.match.env.how_to_steer}"
        if not self._agent:
            return ""
        if len(self.match.seats) == 2 and not self._people:
            return " against ".join(seat.name for seat in self.match.seats.values())
        moves = ", and its own last moves" if self._agent.card.view.past_actions else ""
        return f"{self.match.game.title}. The agent sees only the game{moves}"

    def _draw_over_court(self, painter: Painter) -> None:
        court = self.court
        if self.rewinding:
            game_view.draw_label(painter, "◀◀ REWIND", court)
            painter.fill(FRect(court.x, court.bottom - 4, court.w * self.match.rewind_left, 4), theme.CYAN)
        elif self.match.now.over:
            painter.darken(self._result_box)
            game_view.draw_banner(painter, *self._result(), over=self._result_box)
            self.widgets.draw(painter)
        elif self.paused and self._people:
            game_view.draw_banner(painter, "PAUSED", "P or a click goes on, ESC leaves", over=court)
        elif self.paused:
            game_view.draw_label(painter, "PAUSED", court)
        elif self.countdown and not self.match.now.frame:
            game_view.draw_banner(painter, str(-(-self.countdown // BEAT)), self._advice(), 5, court)
        elif self.countdown:
            game_view.draw_label(painter, "READY", court)

    def _advice(self) -> str:
        """For a person, while the countdown runs."""
        return ""

    def _result(self) -> tuple[str, str]:
        if self.match.env.has_two_scores:
            return game_view.verdict(self.match, self._people)
        return "GAME OVER", f"Score {game_view.score_text(self.match.now.right)}"
