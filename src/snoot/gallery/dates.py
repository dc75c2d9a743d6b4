"""Dates as people and spreadsheets spell them."""

import re
from collections.abc import Iterable
from datetime import date, datetime, timedelta
from enum import StrEnum

from snoot.records.errors import SnootError

LONGEST = 60
SPREADSHEET_EPOCH = date(1899, 12, 30)


class DateOrder(StrEnum):
    DMY = "dmy"
    MDY = "mdy"
    YMD = "ymd"


def parse_date(text: str, orders: Iterable[DateOrder] = ()) -> date:
    """The one date that `text` can mean in any of `orders`, which default to day or month first."""
    orders = tuple(orders) or (DateOrder.DMY, DateOrder.MDY)
    days = sorted({day for order in orders if (day := reading(text, order))})
    if not days:
        raise SnootError(f"cannot read the date {text!r}; write it as 2026-03-31")
    if len(days) > 1:
        raise SnootError(
            f"the date {text!r} could be {days[0]} or {days[1]};"
            " write it in that way, or pass --date-order dmy or mdy"
        )
    return days[0]


def fitting_orders(texts: Iterable[str]) -> list[DateOrder]:
    """The orders that suit a whole column: one 31/03/2026 settles every 01/02/2026 beside it."""
    orders = (DateOrder.DMY, DateOrder.MDY)
    suited = {frozenset(order for order in orders if reading(text, order)) for text in set(texts)}
    return [order for order in orders if all(order in some for some in suited if some)]


def reading(text: str, order: DateOrder) -> date | None:
    from dateutil.parser import parse

    if len(text) > LONGEST:
        return None
    if re.fullmatch(r"[2-6]\d{4}([.,]\d+)?", text):
        return SPREADSHEET_EPOCH + timedelta(int(text[:5]))
    if re.match(r"\d{4}", text):
        order = DateOrder.YMD
    text = re.sub(r"^(\d+)\. ?(\d+)\. ?(\d+)\.?", r"\1/\2/\3", text)
    first = {"dayfirst": order is DateOrder.DMY, "yearfirst": order is DateOrder.YMD}
    try:
        # The parser fills a missing part from its default, so two defaults show that one is.
        day, other = (
            parse(text, default=default, ignoretz=True, **first).date()
            for default in (datetime(2000, 1, 1), datetime(2004, 3, 2))
        )
    except (ValueError, OverflowError):
        return None
    # It also swaps day and month unasked where the order cannot hold.
    leading = re.match(r"(\d\d?)[./ -]\d", text)
    expected = {DateOrder.DMY: day.day, DateOrder.MDY: day.month, DateOrder.YMD: day.year % 100}
    swapped = leading and int(leading[1]) != expected[order]
    return day if day == other and not swapped and day.year >= 1900 else None
