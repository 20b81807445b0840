"""The budget, and the schedules that stretch to it."""

from arcade_dqn.config.settings import Settings

FINALS_SHARE = 0.06  # of the run's steps, played as trial games at its end
LONGEST_FINALS_SECONDS = 20.0
SAVING_SECONDS = 2.5
LAST_LEARNING_RATE_SHARE = 0.03


def learning_seconds(settings: Settings) -> float:
    """A budget in minutes covers the whole run, so learning leaves time for the finals and for saving."""
    total = settings.minutes * 60
    finals = min(FINALS_SHARE * total, LONGEST_FINALS_SECONDS) if settings.finalists > 1 else 0
    return total - finals - min(SAVING_SECONDS, 0.1 * total)


def progress(settings: Settings, step: int, episodes: int, seconds: float) -> float:
    """The share of the budget that is spent. Of several budgets, the first to run out counts."""
    spent = ((step, settings.steps), (episodes, settings.episodes), (seconds, learning_seconds(settings)))
    return min(1.0, max(used / budget for used, budget in spent if budget))


def exploration_spent(settings: Settings, step: int, progress: float, finds: int = 0) -> float:
    """While all steps pay the same there is nothing to be greedy for. It waits up to half the budget."""
    found = max(finds / settings.epsilon_finds, 2 * progress - 1) if settings.epsilon_finds else 1.0
    return min(1.0, found, max(step / settings.epsilon_steps, progress / settings.epsilon_share))


def epsilon(settings: Settings, exploration_spent: float, episodes: int) -> float:
    if settings.epsilon_decay:
        return max(settings.epsilon_end, settings.epsilon_start * settings.epsilon_decay**episodes)
    return settings.epsilon_start + (settings.epsilon_end - settings.epsilon_start) * exploration_spent


def gamma(settings: Settings, step: int) -> float:
    """A short horizon finds the winning shots sooner. A long one then learns not to gamble on them."""
    lateness = min(max(step / settings.late_steps - 1, 0), 1) if settings.late_gamma else 0
    return settings.gamma + lateness * (settings.late_gamma - settings.gamma)


def learning_rate(settings: Settings, progress: float) -> float:
    share = (1 - progress) / settings.anneal_share if settings.anneal_share else 1.0
    return settings.learning_rate * min(1.0, max(LAST_LEARNING_RATE_SHARE, share))
