"""Random streams that must never meet. A user's seed, and a game's number, are both under 2**32."""

# Added to a seed, so that a model is never scored on the games that trained it or chose it.
FINALS, EVALUATION, CHECKUPS = 2**32, 2**33, 2**34
# Beside a seed, in the place of a game's number.
EXPLORING, LEARNING, LESSONS, LEAGUE = (2**32 + n for n in (0, 1, 3, 4))
