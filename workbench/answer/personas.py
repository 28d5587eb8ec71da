"""Who the user and the assistant are. Personas change the prompt, and nothing else."""

from dataclasses import asdict, dataclass
from typing import Any

from workbench import checks
from workbench.errors import InvalidInputError, UnknownIdError
from workbench.store.workspace import Workspace

SIDES = ("user", "ai")
_PREFERENCE = "personas"
_LONGEST = 4_000


@dataclass(frozen=True)
class Persona:
    """`content` is a biography or instructions."""

    name: str
    role: str = ""
    style: str = ""
    content: str = ""

    def __post_init__(self) -> None:
        checks.label("name", self.name)
        for field, value in asdict(self).items():
            if len(checks.text(field, value)) > _LONGEST:
                raise InvalidInputError(
                    f"{field} is over {_LONGEST:,} characters, and would go into every prompt. "
                    "Shorten it, and add the rest to the memory."
                )

    def __str__(self) -> str:
        who = ", ".join(filter(None, (self.name, self.role))).rstrip(".")
        style = self.style and f"Style: {self.style.rstrip('.')}."
        return " ".join(filter(None, (f"{who}.", style, self.content)))


class Personas:
    """A workspace's personas. A `side` is "user" or "ai", and has at most one that is active."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    def save(
        self, side: str, name: str, *, role: str = "", style: str = "", content: str = ""
    ) -> None:
        """Add a persona, or replace the one of this name, and make it the active one."""
        persona = Persona(name, role, style, content)
        with self._workspace.write() as writer:
            held = writer.preference(_PREFERENCE)
            saved = _side(held, side)["saved"] | {name: asdict(persona)}
            writer.set_preference(_PREFERENCE, held | {side: {"saved": saved, "active": name}})

    def activate(self, side: str, name: str | None) -> None:
        """`None` leaves this side with no persona."""
        with self._workspace.write() as writer:
            held = writer.preference(_PREFERENCE)
            writer.set_preference(
                _PREFERENCE, held | {side: _side(held, side, name) | {"active": name}}
            )

    def remove(self, side: str, name: str) -> None:
        with self._workspace.write() as writer:
            held = writer.preference(_PREFERENCE)
            state = _side(held, side, checks.label("name", name))
            del state["saved"][name]
            state["active"] = None if state["active"] == name else state["active"]
            writer.set_preference(_PREFERENCE, held)

    def active(self, side: str) -> Persona | None:
        state = self._read(side)
        return None if state["active"] is None else Persona(**state["saved"][state["active"]])

    def saved(self, side: str) -> list[Persona]:
        return [Persona(**fields) for fields in self._read(side)["saved"].values()]

    def __repr__(self) -> str:
        names = (f"{side}={getattr(self.active(side), 'name', None)!r}" for side in SIDES)
        return f"Personas({', '.join(names)})"

    def _read(self, side: str) -> dict[str, Any]:
        with self._workspace.read() as reader:
            return _side(reader.preference(_PREFERENCE), side)


def _side(held: dict[str, Any], side: str, name: str | None = None) -> dict[str, Any]:
    if side not in SIDES:
        raise InvalidInputError(f"side must be 'user' or 'ai'; got {side!r}.")
    state: dict[str, Any] = held.get(side, {"saved": {}, "active": None})
    if name is not None and checks.text("name", name) not in state["saved"]:
        hint = checks.suggestion(name, state["saved"]) or " personas.saved(side) lists them."
        raise UnknownIdError(f"There is no {side} persona {name!r}.{hint}")
    return state
