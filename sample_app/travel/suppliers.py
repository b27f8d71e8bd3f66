"""Two simulated suppliers, which sell two airlines each and can be made to fail."""

import datetime as dt
from dataclasses import dataclass

from . import timetable
from .airports import Place
from .timetable import Flight


@dataclass(frozen=True)
class Supplier:
    name: str
    airlines: tuple[str, ...]
    down: bool = False
    sold_out: bool = False

    def flights(self, origin: Place, destination: Place, day: dt.date) -> list[Flight]:
        if self.down:
            raise ConnectionError(f"{self.name} did not answer.")
        flights = [] if self.sold_out else timetable.between(origin, destination, day)
        return [flight for flight in flights if flight.airline in self.airlines]


@dataclass(frozen=True)
class Scenario:
    """One position of the demo switch."""

    label: str
    suppliers: tuple[Supplier, Supplier]


_NORTH = ("Alder Air", "Marigold")
_SOUTH = ("Quill Airways", "Tern Lines")

SCENARIOS = {
    "ok": Scenario("Working", (Supplier("Northline", _NORTH), Supplier("Southline", _SOUTH))),
    "empty": Scenario(
        "Sold out",
        (
            Supplier("Northline", _NORTH, sold_out=True),
            Supplier("Southline", _SOUTH, sold_out=True),
        ),
    ),
    "partial": Scenario(
        "One down", (Supplier("Northline", _NORTH), Supplier("Southline", _SOUTH, down=True))
    ),
    "unavailable": Scenario(
        "Both down",
        (Supplier("Northline", _NORTH, down=True), Supplier("Southline", _SOUTH, down=True)),
    ),
}
