"""The base of analyses, figures and transforms: frozen dataclasses whose annotated fields are options."""

import re
from collections.abc import Hashable, Mapping
from dataclasses import MISSING, dataclass, fields, replace
from functools import cache
from typing import Any, Self, cast, dataclass_transform

from gmdesk.core.errors import InputError, flag
from gmdesk.core.options import BadValue, Option
from gmdesk.core.words import suggestion


@dataclass(frozen=True)
class Declared:
    """One option of one class."""

    name: str
    kind: Option
    default: Any  # dataclasses.MISSING where a value is required

    @property
    def required(self) -> bool:
        return self.default is MISSING

    def clean(self, value: Any) -> Any:
        if value is None:
            if self.required:
                raise OptionError(self, "is needed")
            return self.default
        try:
            return self.kind.clean(value)
        except BadValue as fault:
            raise OptionError(self, str(fault)) from None


class OptionError(InputError):
    """Scripts know an option by its flag, and the dialog by its label."""

    def __init__(self, option: Declared, fault: str) -> None:
        super().__init__(option, fault)
        self.in_dialog = f"{option.kind.label} {fault}."
        self._in_script = f"{flag(option.name)} {fault}."

    def __str__(self) -> str:
        return self._in_script


@dataclass_transform(frozen_default=True, kw_only_default=True, eq_default=False)
class Configurable:
    def __init_subclass__(cls) -> None:
        dataclass(frozen=True, kw_only=True, eq=False, repr=False)(cls)

    @classmethod
    def declared(cls) -> Mapping[str, Declared]:
        return _declared(cast(Hashable, cls))

    @classmethod
    def configured(cls, values: Mapping[str, Any]) -> Self:
        """An instance from values that nobody has checked yet."""
        declared = cls.declared()
        for name in values:
            if name not in declared:
                raise InputError(f"There is no option '{name}'; {suggestion(name, list(declared))}")
        return cls(**{name: option.clean(values.get(name)) for name, option in declared.items()})

    def options(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.declared()}

    def changed(self, **values: Any) -> Self:
        cleaned = {name: self.declared()[name].clean(value) for name, value in values.items()}
        return replace(self, **cleaned)  # type: ignore[type-var]

    def applies(self, name: str) -> bool:
        """False for an option that the other options make irrelevant."""
        when = self.declared()[name].kind.when
        return not when or getattr(self, when[0]) in when[1:]


@cache
def _declared(cls: Any) -> Mapping[str, Declared]:
    found = [
        Declared(field.name, kind, field.default)
        for field in fields(cls)
        for kind in getattr(field.type, "__metadata__", ())
        if isinstance(kind, Option)
    ]
    # Options that every analysis inherits, such as `where`, come after its own.
    inherited = [option for option in found if option.name in ("where", "rows")]
    return {option.name: option for option in [*(o for o in found if o not in inherited), *inherited]}


def in_dialog_words(error: InputError, owner: type[Configurable]) -> str:
    """The message, with options under their labels instead of their flags."""
    if isinstance(error, OptionError):
        return error.in_dialog
    labels = {flag(name): f"'{option.kind.label}'" for name, option in owner.declared().items()}
    labels |= {f"--no-{each[2:]}": f"{label} unticked" for each, label in labels.items()}
    said = re.sub(r"\buse (--no-[a-z-]+)", r"leave \1", str(error))
    # A way out that only the command line has is left unsaid.
    said = re.sub(r",? or (?:with |give )?(--[a-z-]+)[^.;)]*", lambda way: way[0] * (way[1] in labels), said)
    return re.sub(r"--[a-z][a-z-]*", lambda found: labels.get(found[0], found[0]), said)
