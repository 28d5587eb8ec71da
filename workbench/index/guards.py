"""What stands between the passages and a model, as stored."""

from collections.abc import Mapping, MutableMapping
from functools import cached_property
from typing import Any, ClassVar

from workbench.graph.logs import Screening
from workbench.index.arrays import PLAIN, SET, on_shelf, records_of, whole
from workbench.safety.controls import FIREWALL, SWITCHES, TRUST
from workbench.safety.firewall import Firewall, firewall_from
from workbench.store.changes import Changes
from workbench.store.tables import SCREENINGS


class Guards:
    FROZEN: ClassVar = {
        "screenings": on_shelf(records_of(SCREENINGS)),
        "quarantined": whole(SET),
        "_preferences": whole(PLAIN),
        "_id_of_key": on_shelf(PLAIN),
    }

    def __init__(self) -> None:
        self.screenings: MutableMapping[str, Screening] = {}
        self.quarantined: set[str] = set()
        self._preferences: MutableMapping[str, dict[str, Any]] = {}
        self._id_of_key: MutableMapping[int, str] = {}

    def apply(self, changes: Changes) -> None:
        for key in filter(self._id_of_key.__contains__, changes.screenings):
            self.quarantined.discard(self.screenings.pop(self._id_of_key.pop(key)).id)
        for key, screening in changes.screenings.items():
            if screening:
                self._id_of_key[key], self.screenings[screening.id] = screening.id, screening
                if screening.state == "quarantined":
                    self.quarantined.add(screening.id)
        for preference in filter(None, changes.preferences.values()):
            self._preferences[preference.id] = preference.metadata
            if preference.id == FIREWALL:
                vars(self).pop("firewall", None)

    @cached_property
    def firewall(self) -> Firewall:
        return firewall_from(self._preferences.get(FIREWALL, {}))

    @property
    def trust(self) -> Mapping[str, float]:
        """By source, as `where` takes it."""
        return self._preferences.get(TRUST, {})

    @property
    def halted(self) -> str | None:
        """The reason, while the kill switch is on."""
        reason = self._preferences.get(SWITCHES, {}).get("halted")
        return None if reason is None else str(reason)

    @property
    def local_only(self) -> bool:
        return bool(self._preferences.get(SWITCHES, {}).get("local_only"))
