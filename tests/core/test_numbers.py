from fractions import Fraction

import pytest

from partialpool.core import InputError
from partialpool.core.numbers import parse_list, parse_number, rounded
from partialpool.core.scenario.entries import Entries


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("1,5", "3/2"),
        ("36/29", "36/29"),
        ("−2e-1", "-1/5"),
        ("95%", "19/20"),
        ("１２", "12"),
        ("0,125", "1/8"),
        ("1e-100", "1e-100"),
        ("-1e100", "-1e100"),
    ],
)
def test_numbers_as_typed(text, value):
    assert parse_number(text, "x") == Fraction(value)


@pytest.mark.parametrize("text", ["", "nan", "inf", "1,000", "1/0", "1e999", "2²", "1½", "1.2.3", "1_0", "-"])
def test_what_is_not_a_clear_number(text):
    with pytest.raises(InputError, match=r"^x: "):
        parse_number(text, "x")


@pytest.mark.parametrize("text", ["1.5,2,-3", "1.5, 2, -3", "1,5;2;-3", "1,5 2 -3", "1.5\n2\n-3"])
def test_lists(text):
    assert parse_list(text, "x") == [1.5, 2, -3]


@pytest.mark.parametrize("text", ["2.25", "1.5^2", "1,5²", "sd 1.5", "τ=3/2", "(3/2)^2"])
def test_a_variance_typed_either_way(text):
    assert Entries(tau2=text).number("tau2") == 2.25


@pytest.mark.parametrize(
    ("value", "beside", "text"),
    [
        (1.23456, None, "1.23"),
        (1e9 + 11.44, 30, "1000000011.4"),
        (1.14e-8, 3e-8, "1.14e-8"),
        (3.162e10, 3e10, "3.16e10"),
        (-1e-4, 3, "0.00"),
    ],
)
def test_digits_follow_the_uncertainty(value, beside, text):
    assert rounded(value, beside=beside) == text
