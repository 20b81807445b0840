"""What the window remembers: preferences, and the player's record."""

from typing import Literal

from pydantic import BaseModel, NonNegativeInt


class Preferences(BaseModel):
    muted: bool = False
    full_screen: bool = False
    level: str = ""
    match_points: Literal[5, 21] = 5


class Tally(BaseModel):
    won: NonNegativeInt = 0
    lost: NonNegativeInt = 0


class Records(BaseModel):
    levels: dict[str, Tally] = {}
