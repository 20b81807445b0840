"""Figures as people read them, the same in the terminal and the window."""

from arcade_dqn.runs.metrics import Status


def clock(seconds: float) -> str:
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes // 60}:{minutes % 60:02}:{rest:02}" if minutes >= 60 else f"{minutes}:{rest:02}"


def compact(number: float) -> str:
    unit, letter = (1e6, "M") if abs(number) >= 1e6 else (1e3, "k") if abs(number) >= 1e3 else (1, "")
    return f"{number / unit:g}{letter}"


def signed(score: float | None) -> str:
    return "-" if score is None else f"{score:+.1f}"


def percent(share: float | None) -> str:
    return "-" if share is None else f"{share:.0%}"


def describe(status: Status) -> str:
    parts = [percent(status.progress), f"score {signed(status.mean_score)}"]
    if status.points_won is not None:
        parts.append(f"points won {percent(status.points_won)}")
    parts.append(f"{status.steps_per_second:,.0f} steps/s")
    if status.seconds_left is not None:
        parts.append(f"{clock(status.seconds_left)} left")
    return "  ".join(parts)
