"""How a date or a time of day is spelled."""

import re
from contextlib import suppress
from datetime import date
from functools import lru_cache
from typing import NamedTuple

EPOCH = date(1970, 1, 1).toordinal()
DAY = 86_400
"""Seconds."""
MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
_LANGUAGES = (
    "january february march april may june july august september october november december",
    "januar februar märz april mai juni juli august september oktober november dezember",
    "janvier février mars avril mai juin juillet août septembre octobre novembre décembre",
    "enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre",
)
MONTH_NUMBERS = {
    word: number
    for names in _LANGUAGES
    for number, name in enumerate(names.split(), 1)
    for word in (name, name[:3], name[:4])
    if word != "jui"
}
_WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday"
WEEKDAY_NUMBERS = {name[:k]: n for n, name in enumerate(_WEEKDAYS.split()) for k in (3, 4, 5, 9)}
_FILLERS = {"st", "nd", "rd", "th", "of", "de", "at", *WEEKDAY_NUMBERS}
_ZONES = {"": 0, "z": 0, "utc": 0, "gmt": 0, "cet": 1, "cest": 2}
_ZONES |= {"est": -5, "edt": -4, "cst": -6, "cdt": -5, "mst": -7, "mdt": -6, "pst": -8, "pdt": -7}
_TIME = re.compile(
    r"(?:^|(?<=[\dt ]))(?<!\d)(\d\d?)(?::([0-5]\d)(?::([0-5]\d(?:[.,]\d+)?))?|(?= ?[ap]\.?m))"
    rf" ?(?:([ap])\.?m\.?)? ?({'|'.join(_ZONES)})(?:([-+])(\d\d?):?(\d\d)?)?(?= |$)",
    re.ASCII,
)
_FORMS = {
    **{"Ynn": "ymd", "YMn": "ymd", "nnY": "dmy", "nnn": "dmy", "nMY": "dmy", "nMn": "dmy", "MnY": "mdy"},
    **{"Mnn": "mdy", "Yn": "ym", "Ymn": "y-m", "YM": "ym", "nY": "my", "MY": "my", "Mn": "my"},
    **{"Yqn": "y-q", "qnY": "-qy", "qnn": "-qy", "nqY": "q-y", "nqn": "q-y", "Ywn": "y-w", "Ywnn": "y-wd"},
}
"""From the shape of a date's words to their roles. Y has four digits, n one or two, and M names a month."""
_FIGURES = re.compile(r"\d+([-/.]) ?\d+\1 ?\d\d+\.?|\d{4}([-/.])\d\d?\2\d|\d+[-/]\d+")


class Day(NamedTuple):
    year: int
    """Below 100 if it has two digits."""
    month: int
    day: int
    swappable: bool = False
    """Whether the day may as well be the month, as in 1/2/2024. It is held day first."""

    def swapped(self) -> "Day":
        return self._replace(month=self.day, day=self.month) if self.swappable else self

    def serial(self, first_year: int = 1940) -> int | None:
        """Days since 1970, if there is such a day. A year of two digits is not before `first_year`."""
        year = self.year if self.year > 99 else first_year + (self.year - first_year) % 100
        with suppress(ValueError):
            return date(year, self.month, self.day).toordinal() - EPOCH
        return None


class Stamp(NamedTuple):
    day: Day | None
    seconds: float
    """Since midnight."""
    zone: int | None
    """Seconds ahead of UTC, if it says."""


def parse_stamp(text: str) -> Stamp | None:
    """A date, a time of day or both; None for any other text."""
    if len(text) > 60:
        return None
    text, seconds, zone = text.strip().lower(), 0.0, None
    if time := (":" in text or "m" in text) and _TIME.search(text):
        hour, minute, second, half, name, sign, hours, minutes = time.groups("")
        if int(hour) > (12 if half else 24):
            return None
        seconds = 3600 * (int(hour) % 12 + 12 * (half == "p") if half else int(hour))
        seconds += 60 * int(minute or 0) + float(second.replace(",", ".") or 0)
        if name or sign:
            zone = 3600 * _ZONES[name] + int(f"{sign}1") * (3600 * int(hours or 0) + 60 * int(minutes or 0))
        text = (re.sub(r"(?<=\d)t$", "", text[: time.start()]) + text[time.end() :]).strip(" ,")
        if not text:
            return Stamp(None, seconds, zone)
        text = re.sub(r"^(\d{4})(\d\d)(\d\d)$", r"\1-\2-\3", text)
    return Stamp(day, seconds, zone) if (day := _parse_day(text)) else None


@lru_cache(maxsize=4096)
def _parse_day(text: str) -> Day | None:
    """A month, a quarter or a week stands for its first day."""
    words = re.findall(r"[0-9]+|[^-0-9/.,'’ ]+", text)
    words = [word for word in words if word not in _FILLERS]
    shape = "".join(map(_shape, words))
    if shape not in _FORMS or (set(shape) <= set("Yn") and not _FIGURES.fullmatch(text.split(", ")[-1])):
        return None
    roles = dict(zip(_FORMS[shape], words, strict=True))
    # “Jan 20” is a day of no year.
    if len(roles["y"]) < 2 or (shape == "Mn" and not re.search("[-/'’]", text)):
        return None
    parts = {role: MONTH_NUMBERS.get(word) or int(word) for role, word in roles.items() if role != "-"}
    if "w" in parts:
        with suppress(ValueError):
            return Day(*date.fromisocalendar(parts["y"], parts["w"], parts.get("d", 1)).timetuple()[:3])
        return None
    month = 3 * parts["q"] - 2 if "q" in parts else parts["m"]
    return Day(parts["y"], month, parts.get("d", 1), shape in ("nnY", "nnn"))


def _shape(word: str) -> str:
    if word[0] in "0123456789":
        return "n" if len(word) < 3 else "Y" if len(word) == 4 and word[0] != "0" else "?"
    return "M" if word in MONTH_NUMBERS else word if word in ("q", "w", "m") else "?"
