"""Which hand-ins can play, which are copies, and the game that they all meet in."""

import hashlib
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from safetensors.numpy import load_file

from arcade_dqn.agents.agent import load_policy, playable
from arcade_dqn.envs.game import Game
from arcade_dqn.envs.registry import MODEL_NICKNAMES, game_named
from arcade_dqn.errors import ArcadeError, explain
from arcade_dqn.play.hand_ins import TARS, ZIPS, HandIn, Unpacker
from arcade_dqn.runs import library
from arcade_dqn.runs.library import Source
from arcade_dqn.runs.model_file import SUFFIX
from arcade_dqn.runs.run_folder import RunFolder
from arcade_dqn.runs.words import distinct_names

MOST_ENTRANTS = 1000


class Field(NamedTuple):
    game: Game | None  # none if nothing can play
    hand_ins: list[HandIn]

    @property
    def players(self) -> list[HandIn]:
        """Of copies, only the first."""
        return [*{each.weights: each for each in reversed(self.hand_ins) if not each.problem}.values()][::-1]


def is_one_model(sources: Sequence[Source]) -> bool:
    """Whether this names just a model or a run, and no collection."""
    return len(sources) <= 1 and not any(_is_collection(each, Path(each).expanduser()) for each in sources)


def _is_collection(source: Source, path: Path) -> bool:
    if isinstance(source, str) and source.lower() in (*library.bundled_models(), *MODEL_NICKNAMES):
        return False
    if path.is_dir():
        run = RunFolder(path)  # one student may have called theirs `best`
        others = {each.name for each in path.iterdir() if each.is_dir() or each.suffix in (SUFFIX, *ZIPS)}
        is_bare_run = run.best.is_file() and others <= {
            run.best.name,
            run.last.name,
            "snapshots",
            "checkpoints",
        }
        return not (run.exists() or is_bare_run)
    return path.is_file() and path.name.lower().endswith(ZIPS + TARS)


@contextmanager
def gathered(sources: Sequence[Source], env: Any = None, for_two: bool = False) -> Iterator[Field]:
    """Models that came in archives last as long as this does. Without `env`, the game is that of most."""
    game = None if env is None else game_named(env)
    with tempfile.TemporaryDirectory(prefix="arcade-dqn-") as scratch:
        unpacker, hand_ins, places = Unpacker(Path(scratch)), [], []
        for source in sources:
            if _is_collection(source, path := Path(source).expanduser()):
                found = unpacker.hand_ins(path)
            else:  # a name that is mistyped is the user's own slip, so it is refused
                model = library.find_model(source)
                found = [HandIn(library.model_names(model)[0], model)]
            hand_ins += found
            places += [(each.model if each.model and len(found) == 1 else path / "-") for each in found]
        if len(hand_ins) > MOST_ENTRANTS:
            raise ArcadeError(f"That is {len(hand_ins):,} hand-ins, and the limit is {MOST_ENTRANTS:,}.")
        _name_apart(hand_ins, places)
        games = {each: own for each in hand_ins if (own := _open(each))}
        counted = Counter(each for each in games.values() if each.is_for_two or not for_two) or Counter(
            games.values()
        )
        game = game or (counted.most_common(1)[0][0] if counted else None)
        for hand_in, own in games.items():
            if game and str(own.id) != str(game.id):
                hand_in.problem = f"It plays {own.id}, not {game.id}."
        _note_copies([each for each in hand_ins if not each.problem])
        yield Field(game, hand_ins)


def _name_apart(hand_ins: list[HandIn], places: list[Path]) -> None:
    seen = Counter[str]()
    for hand_in, name in zip(
        hand_ins, distinct_names([(h.name, p) for h, p in zip(hand_ins, places, strict=True)]), strict=True
    ):
        seen[name] += 1
        hand_in.name = "".join(c if c.isprintable() else " " for c in name) + f" #{seen[name]}" * (
            seen[name] > 1
        )


def _open(hand_in: HandIn) -> Game | None:
    if not hand_in.model:
        return None
    try:
        hand_in.card, game = playable(hand_in.model)
        load_policy(hand_in.model)
        hand_in.weights = _digest(hand_in.model)
    except (ArcadeError, OSError) as error:
        hand_in.problem = reason(hand_in, error)
        return None
    if origin := hand_in.card.training.settings.get("start_from"):
        hand_in.notes.append(f"Its training started from {origin}.")
    return game


def reason(hand_in: HandIn, error: Exception) -> str:
    return " ".join(explain(error).replace(str(hand_in.model), "It").split())


def _digest(model: Path) -> str:
    """Of the weights alone, since a card is easily edited."""
    weights = sorted(item for item in load_file(model).items() if not item[0].startswith("probe."))
    return hashlib.sha256(b"".join(array.tobytes() for _, array in weights)).hexdigest()


def _note_copies(hand_ins: list[HandIn]) -> None:
    bundled, copies = {_digest(path): path for path in library.bundled_models().values()}, defaultdict(list)
    for hand_in in hand_ins:
        if (original := bundled.get(hand_in.weights)) and original != hand_in.model:
            hand_in.problem = f"It is a copy of the bundled {original.stem}."
        else:
            copies[hand_in.weights].append(hand_in)
    for twins in copies.values():  # nothing tells who copied whom, so each is marked
        for hand_in in twins if len(twins) > 1 else ():
            others = [other.name for other in twins[:4] if other is not hand_in]
            hand_in.notes.append(
                f"It is a copy: the same weights as {', '.join(others)}{' and more' * (len(twins) > 4)}."
            )
