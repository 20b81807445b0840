"""A person plays for the score: alone, or beside an agent that has the same start."""

from collections.abc import Mapping

import numpy as np
from pygame import FRect

from arcade_dqn.app import game_view, mind, theme
from arcade_dqn.app.game_view import score_text
from arcade_dqn.app.ladder import RIVAL, YOU, YOUR_BEST, draw_ladder, rungs_of
from arcade_dqn.app.painter import Painter, fitted
from arcade_dqn.app.scenes.game import GameScene
from arcade_dqn.app.user_files import Records
from arcade_dqn.app.window import Window
from arcade_dqn.envs.live import Controls, Side
from arcade_dqn.play.match import Match

YOURS, ITS, LADDER = FRect(12, 52, 252, 189), FRect(376, 52, 252, 189), FRect(270, 24, 100, 300)
BELOW = FRect(0, 247, 252, 77)  # each of the two screens


class AloneScene(GameScene):
    def _begin(self) -> None:
        super()._begin()
        self._best = self.window.records.value.best.get(str(self.match.game.id))  # before this game

    def _finish(self) -> None:
        super()._finish()
        game, score = str(self.match.game.id), float(self._score(self.match))

        def keep(records: Records) -> None:
            records.best[game] = max(score, records.best.get(game, score))

        if not self.is_practice:
            self.window.records.change(keep)

    def _rungs(self) -> dict[str, float]:
        best = {} if self._best is None else {YOUR_BEST: self._best}
        return (
            rungs_of(self.match.game, self._agent.card if self._agent else None)
            | best
            | {YOU: self._score(self.match)}
        )

    @staticmethod
    def _score(match: Match) -> float:
        return match.now.right - match.now.left

    def _marks(self) -> list[str]:
        return ["practice"] if self.is_practice else []

    def _caption(self) -> str:
        return f"{self.match.game.title}: {self.match.env.how_to_steer}"

    def _draw_game(self, painter: Painter) -> None:
        super()._draw_game(painter)
        draw_ladder(painter, game_view.SIDE_PANEL, self._rungs())

    def _result(self) -> tuple[str, str]:
        score = self._score(self.match)
        is_best = self._best is not None and score > self._best
        remark = "Practice: not counted" if self.is_practice else "Your best yet!" if is_best else ""
        return "GAME OVER", f"Score {score_text(score)}     {remark}".strip()


class RaceScene(AloneScene):
    """The two games keep in step until one ends. Then the other plays on."""

    court = YOURS

    def __init__(self, window: Window, match: Match, rival: Match, title: str) -> None:
        """Both matches have one seed."""
        self.rival = rival
        super().__init__(window, match, title)

    @property
    def minded(self) -> Match:
        return self.rival

    def _advance(self, controls: Mapping[Side, Controls]) -> Match | None:
        if self.match.now.over and self.rival.now.over:
            return None
        heard, before = self.rival if self.match.now.over else self.match, self.match.now
        self.match.advance(controls)
        if before.over or self.match.now is not before:  # some games wait for a key
            self.rival.advance({})
        return heard

    def _rewind(self) -> bool:
        latest = max(self.match.now.frame, self.rival.now.frame)
        rewound = [each.rewind() for each in (self.match, self.rival) if each.now.frame == latest]
        return all(rewound)

    def _again(self) -> None:
        seed = self.match.rng.integers(2**63)
        self.match.rng, self.rival.rng = np.random.default_rng(seed), np.random.default_rng(seed)
        self.rival.restart()
        super()._again()

    def leave(self) -> None:
        super().leave()
        self.rival.close()

    def _filmed(self) -> np.ndarray:
        return np.hstack([self.match.now.screen, self._screen()])

    def _rungs(self) -> dict[str, float]:
        return super()._rungs() | {RIVAL: self._score(self.rival)}

    def _draw_game(self, painter: Painter) -> None:
        match, rival, agent = self.match, self.rival, self._agent
        assert agent
        name = "You" if self._person_is_playing else "The agent, for you"
        for box, each, screen, player, colour in (
            (YOURS, match, match.now.screen, name, theme.ORANGE),
            (ITS, rival, self._screen(), rival.seats["right"].name, theme.GREEN),
        ):
            width = painter.text(score_text(self._score(each)), box.right, box.y - 26, colour, 3, "right")
            painter.text(player, box.x, box.y - 19, colour, 2, room=box.w - width - 12)
            painter.picture(screen, fitted(each.env.aspect, box))
        if rival.now.over or match.now.over:
            game_view.draw_label(painter, "GAME OVER" if rival.now.over else "It plays on. + is faster", ITS)
        draw_ladder(painter, LADDER, self._rungs())
        mind.draw_q_values(painter, BELOW.move(ITS.x, 0), rival, agent)
        box = BELOW.move(YOURS.x, 0)
        painter.panel(box, "WHAT TO DO" if match.game.about else "KEYS")
        about = match.game.about or match.env.how_to_steer
        painter.paragraph(about, FRect(box.x + 8, box.y + 22, box.w - 16, box.h - 22), theme.TEXT)

    def _result(self) -> tuple[str, str]:
        over, note = super()._result()
        if not self.rival.now.over:
            return over, note
        lead = self._score(self.match) - self._score(self.rival)
        return "YOU WIN!" if lead > 0 else "IT WINS" if lead < 0 else "A DRAW", note
