"""Scoring a run's best model for the window: `arcade-dqn eval`, in a process of its own."""

import json
import tempfile
from contextlib import suppress

from arcade_dqn import own_code
from arcade_dqn.launch.job import start_in_background
from arcade_dqn.runs.run_folder import RunFolder, Score


class ScoringJob:
    def __init__(self, run: RunFolder, games: int) -> None:
        self._run, self._model, self.games = run, run.best_digest(), games
        self._output = tempfile.TemporaryFile()  # noqa: SIM115 (until `close`)
        flags = [str(run.best.absolute()), "--json", f"--episodes={games}"]
        if (network := run.settings().flat().get("network")) in own_code.noted_names():
            flags.append(f"--network={network}")
        self._process = start_in_background(["eval", *flags], stdout=self._output)
        self.score: Score | None = None

    @property
    def running(self) -> bool:
        return not self._output.closed

    def poll(self) -> None:
        if not self.running or self._process.poll() is None:
            return
        if self._process.returncode == 0:
            self._output.seek(0)
            self.score = Score(model=self._model, mean=json.load(self._output)["mean"], games=self.games)
            with suppress(OSError):  # someone else's folder is scored again next time
                self._run.write_score(self.score)
        self.close()

    def close(self) -> None:
        self._process.kill()
        self._process.wait()
        self._output.close()
