"""How settings are declared.

Users write flat names. The code gets a tree of parts, and hands each piece only its own. Where settings
exclude each other, a part has variants, and the setting that picks one is the variant's `kind`. A field with
`repr=False` is no setting: the program fills it in, and it has no flat name.
"""

import re
from collections.abc import Iterator, Mapping
from pathlib import PurePath
from typing import Annotated, Any, Self, get_args

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field
from pydantic.fields import FieldInfo


def _refuse_yes_or_no(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError("it should be a number")
    return value


def _count(value: Any) -> Any:
    """People write counts as 1e5 or 100_000 too."""
    if isinstance(value, str) and re.fullmatch(r"\d+(\.\d+)?[eE]\+?\d+", value.strip()):
        return float(value)
    if isinstance(value, str) and re.fullmatch(r"[1-9]\d{0,2}\.\d{3}", value.strip()):
        raise ValueError("it should be a whole number, written without a point")
    return _refuse_yes_or_no(value)


def _items(value: Any) -> Any:
    if isinstance(value, str):
        return value.strip("[]() ").replace(",", " ").split()
    return [value] if isinstance(value, int) else value


def lower_case(value: Any) -> Any:
    return value.strip().lower() if isinstance(value, str) else value


AnyCase = BeforeValidator(lower_case)
Listed = BeforeValidator(_items)
Count = Annotated[int, BeforeValidator(_count)]
Number = Annotated[float, BeforeValidator(_refuse_yes_or_no)]
Location = Annotated[str, BeforeValidator(lambda value: str(value) if isinstance(value, PurePath) else value)]


def setting(default: Any, description: str, low: float | None = None, high: float | None = None) -> Any:
    return Field(default, description=description, ge=low, le=high)


class Part(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, defer_build=True)

    @classmethod
    def declared(cls, name: str = "") -> Iterator[tuple[str, FieldInfo, type["Part"]]]:
        """Each setting of every variant: its flat name, its field, and the part that has it."""
        for own, field in cls.model_fields.items():
            for variant in _variants(field):
                yield from variant.declared(own)
            if field.repr and not _variants(field):
                yield name if own == "kind" else own, field, cls

    @classmethod
    def from_flat(cls, values: Mapping[str, Any], name: str = "") -> Self:
        """Takes the values that belong to the chosen variants, and passes over the rest."""
        taken: dict[str, Any] = {}
        for own, field in cls.model_fields.items():
            if variants := _variants(field):
                chosen = (each for each in variants[1:] if lower_case(values.get(own)) in each.kinds())
                taken[own] = next(chosen, variants[0]).from_flat(values, own)
            elif (flat := name if own == "kind" else own) in values:
                taken[own] = values[flat]
        return cls(**taken)

    @classmethod
    def kinds(cls) -> tuple[str, ...]:
        return get_args(cls.model_fields["kind"].annotation)

    def flat(self, name: str = "") -> dict[str, Any]:
        values: dict[str, Any] = {}
        for own, value in self:
            if value is not None and type(self).model_fields[own].repr:
                flat = name if own == "kind" else own
                values |= value.flat(own) if isinstance(value, Part) else {flat: value}
        return values


def _variants(field: FieldInfo) -> list[type[Part]]:
    kinds = get_args(field.annotation) or [field.annotation]
    return [kind for kind in kinds if isinstance(kind, type) and issubclass(kind, Part)]
