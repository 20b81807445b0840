"""Random keys, clicks and resizes in the real window, watching its memory. Needs an X display and xdotool.

It presses keys wherever the focus is, so give it a display of its own, with a window manager.
"""

import argparse
import random
import subprocess
import threading
import time
from collections import Counter

import psutil

from arcade_dqn import paths
from arcade_dqn.app.scenes.quitting import SavingScene
from arcade_dqn.app.start import window_on_menu
from arcade_dqn.app.window import Window
from benchmarks.scratch_home import scratch_home

KEYS = ["Up", "Down", "Left", "Right", "Return", "space", "Escape", "Tab", "minus", "equal", *"pnriwsmc"]


def fidget(window: Window, done: threading.Event, counts: Counter) -> None:
    chance = random.Random(0)
    target = ["search", "--onlyvisible", "--class", paths.APP_ID, "windowactivate"]
    while not done.is_set():
        # Only inside the window: outside it, the wheel would switch desktops.
        key, spot = chance.choice(KEYS), [chance.randrange(side) for side in window.painter.size]
        button = chance.choice([1, 1, 1, 4, 5])
        moves: dict[str, list] = {
            "keys": ["keydown", key, "sleep", chance.choice([0, 0, 0.05, 0.4]), "keyup", key],
            "clicks": [*target, "mousemove", "--window", "%1", *spot, "click", button],
            "resizes": [*target, "windowsize", chance.randrange(300, 1400), chance.randrange(200, 850)],
            "full screens": ["key", "f"],
            # Left to itself it would hardly ever find its way out of Play.
            "fresh starts": ["key", *["Escape"] * 5, *["Up"] * chance.randint(1, 4), "Return"],
        }
        (kind,) = chance.choices(list(moves), weights=[63, 31, 3, 1, 2])
        subprocess.run(["xdotool", *map(str, moves[kind])], capture_output=True)
        counts[kind] += 1


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=int, default=10)
    minutes = parser.parse_args().minutes
    with scratch_home():
        window, me = window_on_menu(), psutil.Process()
        window.on_quit = lambda: None
        done, started = threading.Event(), time.monotonic()
        counts: Counter = Counter()
        scenes, peaks = set(), [0] * minutes
        monkey = threading.Thread(target=fidget, args=(window, done, counts), daemon=True)
        monkey.start()
        for frames in window.paced():
            if (minute := int(time.monotonic() - started) // 60) >= minutes:
                break
            window.tick(frames)
            scenes.add(type(window.scenes[-1]).__name__)
            peaks[minute] = max(peaks[minute], me.memory_info().rss // 10**6)
        done.set()
        monkey.join()
        runs = len(window.jobs)
        window.push(SavingScene(window))  # what "Stop it and quit" does
        window.run()
        print(f"{dict(counts)}, {runs} runs started, on {', '.join(sorted(scenes))}")
        print(f"Peak MB in each minute: {peaks}. Processes left: {len(me.children(recursive=True))}.")


if __name__ == "__main__":
    main()
