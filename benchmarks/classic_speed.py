"""Steps a second of `classic`, and of Stable-Baselines3's DQN with its network, batch and update rate."""

import argparse
import os
import tempfile
import time
from statistics import median

from benchmarks.race import WITHOUT_AVX512

WARM_UP_SECONDS = 4


def ours(seconds: float) -> float:
    import arcade_dqn
    from arcade_dqn.runs.metrics import Follower, Status
    from arcade_dqn.runs.run_folder import RunFolder

    with tempfile.TemporaryDirectory() as folder:
        # Snapshots stretch to the budget, and twenty in a few seconds would be most unlike a real run.
        run = RunFolder(
            arcade_dqn.train("classic", minutes=seconds / 60, snapshots=1, device="cpu", out=folder)
        )
        lines = Follower(run.metrics).read()[0]
    first, *_, last = (
        s for s in lines if isinstance(s, Status) and s.seconds > WARM_UP_SECONDS and s.progress < 1
    )
    return (last.step - first.step) / (last.seconds - first.seconds)


def peer(seconds: float) -> float:
    import torch
    from stable_baselines3 import DQN

    from arcade_dqn.machine import usable_cores
    from benchmarks.peer import games

    torch.set_num_threads(usable_cores())
    model = DQN(
        "CnnPolicy", games("pong", 1, 0), device="cpu", learning_rate=1.5e-4, buffer_size=40_000,
        learning_starts=32,
        batch_size=32, train_freq=1, target_update_interval=1000, exploration_fraction=0.001,
        exploration_final_eps=0.1, policy_kwargs={"optimizer_class": torch.optim.RMSprop},
    )  # fmt: skip
    started, times = time.monotonic(), []

    def on_step(*_: object) -> bool:
        times.append(time.monotonic() - started)
        return times[-1] < seconds

    model.learn(100_000, callback=on_step)
    return sum(when > WARM_UP_SECONDS for when in times) / (times[-1] - WARM_UP_SECONDS)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=20)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--without-avx512", action="store_true", help="hold every library to AVX2")
    options = parser.parse_args()
    if options.without_avx512:
        os.environ.update(WITHOUT_AVX512)
    speeds = [(ours(options.seconds), peer(options.seconds)) for _ in range(options.repeats)]
    our_speed, peer_speed = map(median, zip(*speeds, strict=True))
    print(f"ours {our_speed:.0f}, peer {peer_speed:.0f} steps a second: {our_speed / peer_speed:.2f} times")


if __name__ == "__main__":
    main()
