from datetime import date, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mnemo.dates import parse_date

DAY = date(2027, 1, 9)


@pytest.mark.parametrize(
    "value",
    [
        *[DAY, datetime(2027, 1, 9, 8), 20270109, [["2027-01-09"]]],
        *["2027-01-09", " 2027-01-09 ", "2027-01-09T08:00:00+02:00", "2027-01-09 08:00", "2027-01-09 Saturday"],
        *["2027/01/09", "2027.1.9", "2027-1-9", "20270109", "202701090800", "09.01.2027", "9. 1. 2027"],
        *["9 Jan 2027", "09-Jan-2027", "9th of January, 2027", "January 9th, 2027", "Jan. 9 2027"],
        *["Sat, 09 Jan 2027 08:00:00 GMT", "Saturday, January 9, 2027 at 8:00 AM"],
        *["[[2027-01-09]]", "[[Daily/2027-01-09|today]]", "2027年1月9日", "２０２７年１月９日"],
    ],
)
def test_reads_every_spelling(value):
    assert parse_date(value) == DAY


@pytest.mark.parametrize(
    ("value", "day"), [("13/01/2027", 13), ("01/13/2027", 13), ("13-01-2027", 13), ("01/01/2027", 1)]
)
def test_reads_slashes_when_only_one_order_fits(value, day):
    assert parse_date(value) == date(2027, 1, day)


@pytest.mark.parametrize(
    "value",
    ["01/02/2027", "2027-13-45", "2027-02-30", "13/13/2027", "9 Foo 2027", "{{date}}", "2027", "", None, True, 7, []],
)
def test_gives_none_for_what_is_no_single_day(value):
    assert parse_date(value) is None


@given(st.dates(date(1000, 1, 1)), st.sampled_from(["%Y/%m/%d", "%Y%m%d", "%d.%m.%Y", "%d %b %Y", "%B %d, %Y"]))
def test_reads_back_any_day(day, spelling):
    assert parse_date(day.strftime(spelling)) == day
