"""Frames a second of the real window, on its heaviest screens, while a run trains. Needs a display."""

import time

import numpy as np

from arcade_dqn import paths
from arcade_dqn.app.inputs import Press
from arcade_dqn.app.scenes.game_page import open_shelf
from arcade_dqn.app.scenes.loading import challenge, start_watching
from arcade_dqn.app.scenes.models import ModelsScene
from arcade_dqn.app.scenes.training import TrainingScene, start_training
from arcade_dqn.app.start import window_on_menu
from arcade_dqn.launch.job import TrainingJob
from arcade_dqn.launch.request import make_request
from arcade_dqn.runs.library import bundled_model
from benchmarks.scratch_home import made_up_run, scratch_home

SETTLING_SECONDS, MEASURED_SECONDS = 0.5, 8


def stop_and_wait(job: TrainingJob) -> None:
    job.stopping = True
    while job.running:
        job.poll()
        time.sleep(0.05)


def main() -> None:
    with scratch_home() as home:
        long_run = made_up_run(home / "long", 100_000)
        for n in range(500):
            made_up_run(paths.runs_dir() / f"run-{n}", 200)
        window = window_on_menu()

        def teach() -> None:
            stop_and_wait(window.jobs[0])
            start_training(window, *make_request({"preset": "teach-pong"})).open()

        def browse() -> None:
            window.pop()  # which ends the recording
            open_shelf(window)

        stages = {
            "Menu, while torch loads": lambda: None,
            "Train, as a run starts": lambda: window.push(start_training(window, *make_request({}))),
            "Watch": lambda: start_watching(window, bundled_model("pong")),
            "Watch, with saliency": lambda: window.press(Press("i")),
            "Watch, with saliency, recording": lambda: window.press(Press("c")),
            "The shelf, scrolling": browse,
            "Beside the agent, in Breakout": lambda: challenge(window, bundled_model("breakout")),
            "A chart of 100,000 episodes, loading": lambda: window.replace(TrainingScene(window, long_run)),
            "Models, 500 runs": lambda: window.replace(ModelsScene(window)),
            "Teach, as its run starts": teach,
            "Teach, a choice a second": lambda: None,
        }
        try:
            for name, enter in stages.items():
                enter()
                shown: list[float] = []
                end = time.perf_counter() + SETTLING_SECONDS + MEASURED_SECONDS
                for frames in window.paced():
                    if name.startswith("Teach") and len(shown) % 60 == 0:
                        window.press(Press("left"))
                    if "shelf" in name and len(shown) % 20 == 0:
                        window.press(Press("down"))
                    window.tick(frames)
                    shown.append(time.perf_counter())
                    if shown[-1] > end:
                        break
                gaps = np.diff([when for when in shown if when > end - MEASURED_SECONDS])
                slowest = np.percentile(gaps, 99) * 1000
                print(f"| {name} | {1 / gaps.mean():.1f} | {slowest:.0f} ms |", flush=True)
        finally:
            window.shut_down()
            for job in window.jobs:
                stop_and_wait(job)


if __name__ == "__main__":
    main()
