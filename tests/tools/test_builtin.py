from datetime import datetime, timedelta

import pytest

from conversations.tools.builtin import BUILTIN_TOOLS
from conversations.tools.protocol import ToolOutput
from tests.tools.servers import ANN

calculator, current_time = BUILTIN_TOOLS["calculator"], BUILTIN_TOOLS["current_time"]


@pytest.mark.parametrize(
    ("expression", "answer"),
    [
        (" 2 * (3 +\n 4) ", "14"),
        ("1 + 2^3 * 2", "17"),
        ("0.1 + 0.2", "0.3"),
        ("2**100", str(2**100)),
        ("5000000^2", "25000000000000"),
        ("2^-2", "0.25"),
        ("sqrt(16) + ln(e) + cos(pi)", "4"),
        ("6 \N{MULTIPLICATION SIGN} 7", "42"),
        ("round(2 / 3, 2)", "0.67"),
        ("factorial(5) + comb(52, 50) + perm(5, 2) + lcm(4, 6, 10)", "1526"),
        ("9.11 > 9.9", "False"),
        (42, "42"),
    ],
)
async def test_calculator_answers(expression, answer):
    assert await calculator.call({"expression": expression}, ANN) == ToolOutput.saying(answer)


@pytest.mark.parametrize(
    ("expression", "cause"),
    [
        ("9**9**9", "too large"),
        ("pow(9, 9^9)", "too large"),
        ("10^2000 * 10^2000", "too large"),
        ("factorial(10^9)", "too large"),
        ("comb(10^9, 10^8)", "too large"),
        ("perm(10^2000, 4000)", "too large"),
        ("round(1, -10^9)", "too large"),
        ("1 << 10^9", "too large"),
        ("1e308 * 10", "too large"),
        ("'a' * 10^9", "Only numbers"),
        ("sqrt", "Only numbers"),
        ("-" * 1900 + "1", "nested too deeply"),
        ("(" * 500 + "1" + ")" * 500, "nested"),
        ("1+" * 5000 + "1", "longer than"),
        ("pi.real", "only numbers"),
        ("1,000 + 1", "thousands separators"),
        ("1 / 0", "Division by zero"),
        ("(-8) ^ 0.5", "not a real number"),
        ("sqrt(-1)", "cannot be worked out"),
        ("x + 1", "Unknown name x"),
        ("mean(1, 2)", "Unknown function mean"),
        ("1; 2", "cannot be read"),
        ("", "cannot be read"),
        (None, '"expression"'),
    ],
    ids=lambda value: str(value)[:20],
)
async def test_calculator_names_the_cause(expression, cause):
    output = await calculator.call({"expression": expression}, ANN)
    assert output.is_error
    assert cause in output.text


@pytest.mark.parametrize(("zone", "hours"), [(None, -7), ("", -7), ("UTC", 0), ("Asia/Kolkata", 5.5)])
async def test_current_time_is_in_the_zone(zone, hours):
    output = await current_time.call({"time_zone": zone}, ANN)
    told = datetime.fromisoformat(output.text.split()[0])
    assert told.utcoffset() == timedelta(hours=hours)
    assert f"{told:%A}" in output.text


@pytest.mark.parametrize("zone", ["Mars/Olympus", "Europe", "../Paris", "x" * 5000, 5, "a\0"], ids=range(6))
async def test_an_unknown_zone_is_an_error(zone):
    output = await current_time.call({"time_zone": zone}, ANN)
    assert output.is_error
    assert "IANA" in output.text
