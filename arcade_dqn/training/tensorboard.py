"""TensorBoard events, for those who want them."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from importlib.util import find_spec

from arcade_dqn.errors import ArcadeError
from arcade_dqn.runs import metrics
from arcade_dqn.runs.metrics import Line, Listener
from arcade_dqn.runs.run_folder import RunFolder

SCALARS = {"score", "length", "epsilon", "loss", "mean_score", "points_won", "steps_per_second"}
SCALARS |= {"mean_q", "mean_return", "eval_score"}


def require_tensorboard() -> None:
    if not find_spec("tensorboard"):
        raise ArcadeError(
            "TensorBoard is not installed. Run `pip install tensorboard`, or leave out --tensorboard."
        )


@contextmanager
def tensorboard_log(run: RunFolder) -> Iterator[Listener]:
    from tensorboard.summary import Writer

    # Written anew from the metrics, so that a resumed run is one curve here too.
    folder = run.path / "tensorboard"
    for events in folder.glob("events.out.tfevents.*"):
        events.unlink()
    writer = Writer(str(folder))

    def log(lines: Iterable[Line]) -> None:
        for line in lines:
            for name, value in line.model_dump(include=SCALARS, exclude_none=True).items():
                writer.add_scalar(name, value, getattr(line, "eval_step" if name == "eval_score" else "step"))

    try:
        log(metrics.read(run.metrics))
        yield log
    finally:
        writer.close()
