"""A user's own network, loss or reward: a class or function that goes by the name FILE.py:NAME.

Loading it runs its file. Models, runs and settings files may come from anyone, so a name that stands in one
of them is not enough: the user must have given that code themselves.
"""

import hashlib
import importlib.util
import inspect
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, cast

from pydantic import BaseModel

from arcade_dqn.errors import ArcadeError, CodeError, explain, place_of, prints_to_stderr, unknown
from arcade_dqn.files import UserFile
from arcade_dqn.paths import named_code_file

Code = str | os.PathLike[str] | Callable[..., Any]
_given: dict[str, Callable[..., Any]] = {}  # in this process, the latest last
_modules: dict[tuple[Path, bytes], Any] = {}


class _Notes(BaseModel):
    """What the user has trained with here. Resuming it, and the window, need not be told again."""

    names: list[str] = []


def short(name: str) -> str:
    """Without the user's folders, as a model's card has it."""
    return Path(name).name


def give(code: Code, kind: str, noted: bool = False) -> str:
    """Takes code from the user, and returns its full name."""
    if callable(code):
        named = getattr(code, "func", code)  # a partial has no name of its own
        file = getattr(inspect.getmodule(named), "__file__", None) or "notebook"
        name = f"{file}:{getattr(named, '__name__', type(named).__name__)}"
    else:
        file, _, member = str(code).strip().rpartition(":")
        if not file.lower().endswith(".py") or not member.isidentifier():
            raise ArcadeError(
                f"{kind} can't be {code}: it should read FILE.py:NAME, or be a class or function."
            )
        name = f"{Path(file).expanduser().resolve()}:{member}"
        code = _load(name)
        if noted and name not in (notes := UserFile(named_code_file(), _Notes)).value.names:
            notes.change(lambda content: content.names.append(name))
    _given.pop(name, None)
    _given[name] = code
    return name


def noted_names() -> list[str]:
    return UserFile(named_code_file(), _Notes).value.names


def find(name: str, kind: str) -> Callable[..., Any]:
    """For a full name from a run or a settings file."""
    if name not in _given and name not in noted_names():
        raise ArcadeError(
            f"This uses a {kind} of someone's own, {name}. Code runs only if you name it: "
            f"if you trust it, give --{kind} {short(name)}"
        )
    return _given[name] if name in _given else _given[give(name, kind)]


def _load(name: str) -> Callable[..., Any]:
    file, _, member = name.rpartition(":")
    if not (path := Path(file)).is_file():
        raise ArcadeError(f"There is no file {path}.")
    key = path, hashlib.sha256(source := path.read_bytes()).digest()  # an edited file is read again
    if key not in _modules:
        spec = importlib.util.spec_from_file_location(f"own_code_{len(sys.modules)}", path)
        assert spec
        module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
        sys.path.append(str(path.parent))  # last, so that a student's random.py shadows no library
        try:
            with blaming(path.name, "to load"), prints_to_stderr():
                exec(compile(source, path, "exec", dont_inherit=True), vars(module))
        finally:
            sys.path.remove(str(path.parent))
        _modules[key] = module
    members = {name: value for name, value in vars(_modules[key]).items() if callable(value)}
    if member not in members:
        raise unknown(f"class or function in {path.name},", member, members)
    return members[member]


@contextmanager
def blaming(name: str, doing: str, code: Callable[..., Any] | None = None) -> Iterator[None]:
    try:
        yield
    except (Exception, SystemExit) as error:
        raise fault(name, doing, error, code) from error


def fault(name: str, doing: str, error: BaseException, code: Callable[..., Any] | None = None) -> CodeError:
    """Names the user's line that failed, or else the first line of their code."""
    kind = code if isinstance(code, type) else type(code)
    methods: list[Any] = [vars(kind).get(name) for name in ("forward", "__init__")][
        :: -1 if kind is code else 1
    ]
    first = next((each.__code__ for each in [cast(Any, code), *methods] if hasattr(each, "__code__")), None)
    place = place_of(error) or (f" ({first.co_filename}, line {first.co_firstlineno})" if first else "")
    return CodeError(f"{short(name)} failed {doing}. {explain(error)}{place}")
