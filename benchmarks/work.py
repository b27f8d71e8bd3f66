"""The one job that every measured app does."""

import datetime

from pydantic import BaseModel

TOOLS = 20
INPUT = {"date": "2030-04-12", "service": "intro", "people": 2}


class Query(BaseModel):
    date: datetime.date
    service: str = "intro"
    people: int = 1


class Slot(BaseModel):
    time: str
    service: str
    seats: int


def find_slots(date: datetime.date, service: str = "intro", people: int = 1) -> list[Slot]:
    """Find free appointment times.

    Args:
        date: The day to search.
        service: The service's code.
        people: How many are coming.
    """
    return [Slot(time=f"{hour}:30", service=service, seats=people) for hour in range(10, 15)]


def find_times(date: datetime.date, service: str = "intro", people: int = 1) -> list[str]:
    """Find free appointment times, with so small a result that only the overhead is left."""
    return ["10:30", "14:30"]
