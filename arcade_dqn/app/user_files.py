"""What the window remembers: preferences, and the player's record."""

from pydantic import BaseModel, NonNegativeInt

SHORT_MATCH = 5  # points


class Preferences(BaseModel):
    muted: bool = False
    full_screen: bool = False
    level: str = ""
    match_points: int = SHORT_MATCH


class Tally(BaseModel):
    won: NonNegativeInt = 0
    lost: NonNegativeInt = 0


class Records(BaseModel):
    levels: dict[str, Tally] = {}
    best: dict[str, float] = {}  # by game
