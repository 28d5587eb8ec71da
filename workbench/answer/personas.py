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
    """Who one side of a chat is. `content` is a biography or instructions.

    >>> print(Persona("Ada", role="a potter", style="brief"))
    Ada, a potter. Style: brief.
    """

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
    """A workspace's personas. A `side` is "user" or "ai", and has at most one that is active.

    >>> import workbench as wb
    >>> memory = wb.Memory(embedder=None)
    >>> memory.personas.save("ai", "Ada", role="a potter")
    >>> memory.personas
    Personas(user=None, ai='Ada')
    >>> memory.personas.activate("ai", None)
    >>> memory.personas.active("ai"), [persona.name for persona in memory.personas.saved("ai")]
    (None, ['Ada'])
    >>> memory.personas.remove("ai", "Ada")
    """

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
        """Delete a persona. If it was the active one, this side is left with none."""
        with self._workspace.write() as writer:
            held = writer.preference(_PREFERENCE)
            state = _side(held, side, checks.label("name", name))
            del state["saved"][name]
            state["active"] = None if state["active"] == name else state["active"]
            writer.set_preference(_PREFERENCE, held)

    def active(self, side: str) -> Persona | None:
        """The persona that goes into this side's prompts, if any."""
        state = self._read(side)
        return None if state["active"] is None else Persona(**state["saved"][state["active"]])

    def saved(self, side: str) -> list[Persona]:
        """All of this side's personas, active or not."""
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
