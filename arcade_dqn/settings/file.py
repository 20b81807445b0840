"""Reading a settings file, so that a mistake is named with its line."""

import re
import tomllib
from pathlib import Path

from arcade_dqn.errors import ArcadeError
from arcade_dqn.settings.resolve import Given, Layer, canonical

LARGEST_FILE = 1_000_000


def read_settings_file(path: Path) -> Layer:
    if not path.is_file():
        raise ArcadeError(f"There is no settings file at {path}.")
    if path.stat().st_size > LARGEST_FILE:
        raise ArcadeError(f"{path} is over 1 MB, too large for a settings file.")
    try:
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise ArcadeError(f"{path} is not UTF-8 text. Save it again as UTF-8.") from None
    lines = text.split("\n")
    try:
        # Decimals stay text for now, so that the count 100.000 is not taken for 100.
        values = tomllib.loads(text + "\n", parse_float=str)
    except tomllib.TOMLDecodeError as error:
        raise _syntax_error(path, lines, str(error)) from None
    if not values:
        raise ArcadeError(f"{path} holds no settings. It may not have been saved.")
    layer: Layer = {}
    for key, value in values.items():
        starts_with_key = re.compile(rf"""[\s\["']*{re.escape(key)}["']?\s*[=\].]""")
        number = next((n for n, line in enumerate(lines, 1) if starts_with_key.match(line)), 1)
        place = f"{path}, line {number}: "
        if canonical(key) in layer:
            raise ArcadeError(f"{place}{canonical(key)} is set twice.")
        layer[canonical(key)] = Given(value, place)
    return layer


def _syntax_error(path: Path, lines: list[str], message: str) -> ArcadeError:
    found = re.search(r" \(at line (\d+), column \d+\)", message)
    if not found:
        return ArcadeError(f"{path} is not valid TOML: {message}.")
    line = lines[int(found[1]) - 1].strip()
    causes = {
        r"\xa0": "it holds a no-break space; type a plain one",
        r"=\s*-?\d+,\d": "write numbers without a comma, as 0.001 or 100000",
        r"=\s*\d+\s\d": "write numbers without spaces, as 100000",
        r"=\s*-?\.\d": "a number starts with a digit, as 0.5",
        r"(?i)=\s*(true|false|yes|no|on|off)\s*(#|$)": "write true or false, in lower case",
        r"[\u201c\u201d\u2018\u2019]": 'use straight quotes, as "cpu"',
        r"=\s*[A-Za-z]": 'put text in quotes, as "cpu"',
        r"^[^=]*$": "write a setting as name = value",
    }
    cause = message[: found.start()].lower()
    if "overwrite" in cause:
        cause = "this is set twice"
    else:
        cause = next((way for pattern, way in causes.items() if re.search(pattern, line)), cause)
    return ArcadeError(f"{path}, line {found[1]}: can't read `{line[:80]}`: {cause}.")
