"""Following a run, whoever writes it."""

import math
from contextlib import suppress

from pygame import FRect

from arcade_dqn.app import font, theme
from arcade_dqn.app.chart import Chart
from arcade_dqn.app.chart_controls import ChartControls
from arcade_dqn.app.followed_run import FollowedRun
from arcade_dqn.app.painter import Painter
from arcade_dqn.app.preview import Preview
from arcade_dqn.app.scenes.compare import CompareScene
from arcade_dqn.app.scenes.loading import challenge, start_watching
from arcade_dqn.app.scenes.scene import FOOTER, Dialog, Scene
from arcade_dqn.app.scenes.teach import TeachScene
from arcade_dqn.app.scenes.training_setup import TrainingSetupScene
from arcade_dqn.app.widgets import Widgets, button_row
from arcade_dqn.app.window import Window
from arcade_dqn.errors import ArcadeError
from arcade_dqn.launch.job import TrainingJob
from arcade_dqn.launch.request import fresh_run
from arcade_dqn.launch.scoring import ScoringJob
from arcade_dqn.runs import library
from arcade_dqn.runs.curves import Curves
from arcade_dqn.runs.metrics import Status
from arcade_dqn.runs.run_folder import RunFolder, Score
from arcade_dqn.runs.words import clock, percent, signed
from arcade_dqn.settings.environment import GameId
from arcade_dqn.settings.run import Settings

FRAMES_A_POLL = 15
BYTES_A_FRAME = 100_000  # a long run's curve comes in over a few frames, and none is dropped


def start_training(
    window: Window, settings: Settings, run: RunFolder | None, resumed: bool, origin: RunFolder | None = None
) -> "TrainingScene":
    run = run or fresh_run(settings)
    window.jobs = [job for job in window.jobs if job.run != run]
    window.jobs.append(TrainingJob(settings, run, resumed))
    return TrainingScene(window, run, origin)


def live_runs(window: Window) -> list[RunFolder]:
    """Those that are still going, even from before the app was opened."""
    going = [job.run for job in window.jobs if job.running]
    return going + [run for run in library.runs()[:20] if (status := run.status()) and status.is_live()]


def training_screen(window: Window) -> Scene:
    """A run that is still going, or else the set-up of a new one."""
    going = live_runs(window)
    return TrainingScene(window, going[0]) if going else set_up_training(window)


def set_up_training(window: Window, origin: RunFolder | None = None, game: GameId | None = None) -> Scene:
    def start(settings: Settings, run: RunFolder | None) -> None:
        window.replace(start_training(window, settings, run, resumed=False, origin=origin))

    return TrainingSetupScene(window, start, origin, game)


class TrainingScene(Scene):
    def __init__(self, window: Window, run: RunFolder, origin: RunFolder | None = None) -> None:
        super().__init__(window)
        self.run, self.title, self.followed = run, font.shorten(run.name, 200), FollowedRun(window, run)
        settings = self.followed.settings
        self.curves, self._points = Curves(run, settings.keeping.mean_window), self.followed.points_to_win
        self.controls = ChartControls(
            window, FRect(12, 279, 376, 19), [run], "seconds", lambda: self.chart.invalidate()
        )
        self.chart: Chart = Chart(
            FRect(12, 36, 376, 239),
            self.curves,
            self.controls,
            self._points,
            settings.budget,
            self.followed.reference_scores,
        )
        self.preview = Preview(window.background, FRect(399, 39, 226, 170))
        is_taught = settings.teacher.kind == "person"
        last = ("Teach it", self._teach) if is_taught else ("New run", self._new_run)
        if origin and not is_taught:
            last = ("Compare the two", lambda: window.push(CompareScene(window, [origin, run])))
        self.stop, self.watch, self.play, self.again, new = button_row(
            FOOTER,
            ("Stop", self._stop_or_resume),
            ("Watch it", lambda: start_watching(window, run.best)),
            ("Play it", lambda: challenge(window, run.best)),
            ("Run again with a change", lambda: window.replace(set_up_training(window, run))),
            last,
        )
        self.widgets = Widgets(
            [self.stop, self.watch, self.play, self.again, new, *self.controls.widgets, self.back_button()]
        )
        self._was_going, self._catching_up, self._frames = True, False, 0
        self.score: Score | None = None
        self._scoring: ScoringJob | None = None
        self.poll()

    def open(self) -> None:
        """Shows the run. One that a person teaches opens on its clips, with this screen below them."""
        self.window.push(self)
        if self.followed.settings.teacher.kind == "person":
            self._teach()

    def _new_run(self) -> None:
        self.window.replace(set_up_training(self.window))

    def _teach(self) -> None:
        self.window.push(TeachScene(self.window, self.followed))

    def come_back(self) -> None:
        self.poll()

    def leave(self) -> None:
        self.preview.close()
        if self._scoring:
            self._scoring.close()

    def update(self) -> None:
        self.preview.play(self.followed.newest_model)
        self._frames += 1
        if self._catching_up:
            self._read_on()
        elif self._frames % FRAMES_A_POLL == 0:
            self.poll()
        self.preview.update()

    def _read_on(self) -> None:
        was_catching_up, self._catching_up = self._catching_up, self.curves.refresh(BYTES_A_FRAME)
        if was_catching_up and (not self._catching_up or self._frames % FRAMES_A_POLL == 0):
            self.chart.invalidate()

    def poll(self) -> None:
        self._read_on()
        followed, has_best = self.followed, self.run.best.is_file()
        followed.poll()
        idle = "Train more" if followed.is_finished else "Resume"
        self.stop.label = "Stopping..." if followed.is_stopping else "Stop" if followed.going else idle
        self.stop.enabled = followed.going or self.run.exists()
        self.watch.enabled, self.again.enabled = has_best, self.run.exists()
        self.play.enabled = has_best and followed.takes_a_person
        if self._was_going and not followed.going and has_best:
            self.widgets = Widgets(self.widgets.all, focus=self.play if self.play.enabled else self.watch)
            self._find_score()
        self._was_going = followed.going
        if self._scoring:
            self._scoring.poll()
            self.score = self._scoring.score
        if self.curves.notice:
            self.window.say(self.curves.notice)
            self.curves.notice = None

    def _find_score(self) -> None:
        """Training games hold random actions and earlier weights, so the model plays some of its own."""
        if self._scoring:
            self._scoring.close()
        self.score, self._scoring = self.run.score(), None
        if not self.score:
            with suppress(ArcadeError):  # its game may not be installed here
                self._scoring = ScoringJob(self.run, 10 if self.followed.game.is_slow else 100)

    def _stop_or_resume(self) -> None:
        if self.followed.going:
            self.followed.stop()
            self.poll()
        elif self.followed.is_finished:
            answers = [(f"{extra} min", lambda extra=extra: self._resume(extra)) for extra in (3, 10, 30)]
            text = "It goes on from where it ended, with all that it remembers. For how long?"
            self.window.push(Dialog(self.window, "Train more", text, *answers, ("Cancel", lambda: None)))
        else:
            self._resume()

    def _resume(self, extra_minutes: int = 0) -> None:
        values = self.run.settings().flat()
        if values["device"] == "cuda":  # it may have been trained on a GPU that this machine lacks
            values["device"] = "auto"
        if extra_minutes and (status := self.followed.status):
            minutes = math.ceil(status.seconds / 6) / 10 + extra_minutes
            values |= {"steps": 0, "episodes": 0, "minutes": minutes}
        self.window.replace(start_training(self.window, Settings.from_flat(values), self.run, resumed=True))

    def draw(self, painter: Painter) -> None:
        super().draw(painter)
        title = font.width(self.title) * 2
        painter.text(
            str(self.followed.settings.game), theme.MARGIN + title + 12, 17, theme.DIM, room=530 - title
        )
        self.chart.draw(painter)
        self.preview.draw(painter)
        box = FRect(396, 218, 232, 80)
        if error := self.followed.error:
            box = FRect(396, 170, 232, 128)
            painter.panel(box, "THE TRAINER FAILED")
            painter.paragraph(error, FRect(box.x + 8, box.y + 22, box.w - 16, box.h - 22), theme.RED)
        else:
            self._draw_figures(painter, box)
            if (status := self.followed.status) and status.diagnosis:
                lines = len(font.wrap(status.diagnosis, box.w - 16))
                box = FRect(box.x, box.y - 16 - lines * theme.LINE, box.w, 12 + lines * theme.LINE)
                painter.panel(box, colour=theme.ORANGE)
                painter.paragraph(
                    status.diagnosis, FRect(box.x + 8, box.y + 8, box.w - 16, box.h), theme.NIGHT
                )
        self._draw_progress(painter)

    def _draw_figures(self, painter: Painter, box: FRect) -> None:
        agent, status = self.preview.agent, self.followed.status
        which = "BEST MODEL" if self.preview.playing == self.run.best else "NEWEST SNAPSHOT"
        painter.panel(box, f"↑ {which}, FROM {clock(agent.card.training.seconds)}" if agent else "")
        if not status:
            return
        if not self.followed.going and (self.score or (self._scoring and self._scoring.running)):
            return self._draw_score(painter, box, status)
        starting = self.followed.going and not self.followed.has_begun
        figures = {"Points won": percent(status.points_won)} if self._points else {}
        figures = figures or {"Games": f"{status.episodes:,}"}
        figures |= {
            "Training score": signed(status.mean_score),
            "Steps": f"{status.step:,}",
            "Steps a second": "-" if starting else f"{status.steps_per_second:,.0f}",
        }
        painter.figures(figures, box, top=24)

    def _draw_score(self, painter: Painter, box: FRect, status: Status) -> None:
        if self.score:
            painter.text(
                signed(self.score.mean), box.centerx, box.y + 22, theme.GOLD, 3, "centre", box.w - 16
            )
        else:
            dots = "." * (1 + self._frames // 20 % 3)
            painter.text(f"Scoring it{dots}", box.centerx - 56, box.y + 26, theme.GOLD, 2)
        about = (
            f"its mean score in {self.score.games} evaluation games" if self.score else "in games of its own"
        )
        painter.text(about, box.centerx, box.y + 50, theme.TEXT, align="centre")
        painter.text(f"after {status.step:,} steps", box.centerx, box.y + 63, theme.DIM, align="centre")

    def _draw_progress(self, painter: Painter) -> None:
        status, bar = self.followed.status, FRect(12, 309, 470, 9)
        painter.panel(bar)
        if status and status.progress:
            done = FRect(bar.x + 1, bar.y + 1, (bar.w - 2) * status.progress, bar.h - 2)
            painter.fill(done, theme.GREEN if self.followed.going and self.followed.has_begun else theme.DIM)
        painter.text(self.followed.doing, theme.WIDTH - theme.MARGIN, bar.y + 1, theme.TEXT, align="right")
