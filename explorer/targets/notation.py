"""How the values of an input are written for people, where they stand for dates, times or labels."""

from contextlib import suppress
from datetime import datetime, timedelta
from typing import Literal

from msgspec import Struct

from explorer.errors import InputError
from explorer.targets.dates import DAY, parse_stamp
from explorer.targets.domain import number


class Notation(Struct, frozen=True, omit_defaults=True):
    """A date is a number of days, a time of day one of hours, and labels are one apart."""

    kind: Literal["number", "year", "date", "time", "label", "pixel"] = "number"
    origin: int = 0
    """The day that is 0, counted from 1970-01-01; or the value of the first label."""
    labels: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if abs(self.origin) > 10**7 or bool(self.labels) != (self.kind == "label"):
            raise InputError("An input has labels or an origin that do not suit its kind.")

    @property
    def unit(self) -> int:
        """The seconds in 1; none if the values are no dates or times."""
        return {"date": DAY, "time": 3600}.get(self.kind, 0)

    @property
    def key(self) -> str:
        """What the numbers mean, in a few words; empty where they speak for themselves."""
        if self.labels:
            ends = dict.fromkeys((0, len(self.labels) - 1))
            return (", " if len(ends) == len(self.labels) else " … ").join(
                f"{self.origin + k} {self.labels[k]}" for k in ends
            )
        if self.kind == "date":
            return f"days from {self.write(0)}"
        return "hours" if self.kind == "time" else ""

    def moment(self, value: float) -> datetime:
        """To the millisecond. Raises OverflowError outside the years 1 to 9999."""
        return datetime(1970, 1, 1) + timedelta(self.origin, milliseconds=round(1000 * self.unit * value))

    def value(self, moment: datetime) -> float:
        return (moment - datetime(1970, 1, 1) - timedelta(self.origin)).total_seconds() / self.unit

    def rounded(self, value: float, span: float) -> float:
        """To a label, or to the longest unit of time that is fine enough for an interval this long."""
        if self.labels:
            return float(min(max(round(value), self.origin), self.origin + len(self.labels) - 1))
        if not self.unit:
            return value
        step = next((step for step in (DAY, 3600, 60, 1) if 50 * step < span * self.unit), 0.001)
        return round(value * self.unit / step) * step / self.unit

    def write(self, value: float, span: float = 0) -> str:
        """Empty where a plain number is best. A time is rounded to suit a `span`, if one is given."""
        value = self.rounded(value, span) if span and self.unit else value
        if self.labels and value == self.rounded(value, 1):
            return self.labels[int(value) - self.origin]
        if self.kind == "year":
            return f"{value:.6g}"
        with suppress(OverflowError, ValueError):
            if self.kind == "date" or (self.kind == "time" and 0 <= value <= 24):
                day, time = self.moment(value).isoformat(" ", "milliseconds").split()
                time = time.removesuffix(".000").removesuffix(":00")
                if self.kind == "time":
                    return "24:00" if value == 24 else time
                return day if time == "00:00" else f"{day} {time}"
        return ""

    def read(self, text: str) -> float:
        """What is typed in a box: as `write` gives it, or a plain number."""
        text = text.strip()
        if text in self.labels:
            return float(self.origin + self.labels.index(text))
        if self.kind == "time" and (stamp := parse_stamp(text)) and not stamp.day:
            return stamp.seconds / self.unit
        if self.kind != "date":
            return number(text)
        stamp = parse_stamp(f"{text}-01" if len(text) == 4 else text)
        if stamp and stamp.day and not stamp.day.swappable and (days := stamp.day.serial()) is not None:
            return ((days - self.origin) * DAY + stamp.seconds) / DAY
        # Taken as arithmetic, 2024-02-30 would be the number 1992.
        if stamp or any(sign in text[1:] for sign in "-/:"):
            raise InputError("Write a date with the year first, such as 2024-01-31 or 2024-01-31 14:30.")
        return number(text)


PLAIN = Notation()
