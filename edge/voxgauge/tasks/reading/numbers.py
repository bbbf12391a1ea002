"""The ways in which people read out digits and signs."""

import re
from functools import cache

from unicode_rbnf import FormatPurpose, RbnfEngine

_LONGEST_NUMBER_DIGITS = 12
_CURRENCIES = {"$": ("dollar", "cents"), "£": ("pound", "pence"), "€": ("euro", "cents")}
_SIGNS = {"%": "percent", "&": "and", "+": "plus", "=": "equals", "@": "at", "°": "degrees"}
NUMERIC = (
    r"[$£€]?[0-9]+(?:,[0-9]{3}(?![0-9]))*(?:[.:/][0-9]+)?(?:(?:st|nd|rd|th|'?s)(?![a-z]))?"
    f"|[{''.join(_SIGNS)}]"
)
_PARTS = re.compile(r"([$£€]?)([0-9,]+)(?:([.:/])([0-9]+))?'?([a-z]*)")


def readings(text: str) -> list[str]:
    """The words that may be said for a match of `NUMERIC`, the likeliest first."""
    if not (parts := _PARTS.fullmatch(text)):
        return [_SIGNS[text]]
    currency, whole, mark, rest, suffix = parts.groups("")
    whole = whole.replace(",", "")
    if max(len(whole), len(rest)) > _LONGEST_NUMBER_DIGITS:
        return [_digits(whole + rest, "zero")]
    if currency:
        return _money(int(whole), rest, *_CURRENCIES[currency])
    if mark == "/":
        return _fraction(int(whole), int(rest))
    if mark:
        decimal = [f"{_spell(int(whole))} point {_digits(rest, zero)}" for zero in ("zero", "oh")]
        return decimal + _time(int(whole), rest) if mark == "." else _time(int(whole), rest)
    if suffix == "s":
        return [re.sub("y$", "ie", said) + "s" for said in _whole(whole)]
    return [_spell(int(whole), FormatPurpose.ORDINAL)] if suffix else _whole(whole)


def _whole(digits: str) -> list[str]:
    plain = _spell(int(digits))
    british = re.sub(r"(hundred|thousand) (?!\w+ hundred)", r"\1 and ", plain)
    ways = [plain, british, re.sub(r"^one (?=hundred|thousand|million)", "a ", british)]
    if len(digits) == 4:
        ways.append(_spell(int(digits), FormatPurpose.YEAR))
    if len(digits) > 2 or digits.startswith("0"):
        ways += [_digits(digits, "oh"), _digits(digits, "zero")]
    return ways


def _money(whole: int, rest: str, unit: str, small: str) -> list[str]:
    amounts = [f"{said} {unit}{'' if whole == 1 else 's'}" for said in _whole(str(whole))[:3]]
    if not int(rest or 0):
        return amounts
    change = _spell(int(rest))
    return [f"{amounts[0]} {change}", f"{amounts[0]} and {change} {small}", *_time(whole, rest)]


def _time(hour: int, minutes: str) -> list[str]:
    if not int(minutes):
        return [f"{_spell(hour)} o'clock", _spell(hour)]
    return [f"{_spell(hour)} {'oh ' if minutes[0] == '0' else ''}{_spell(int(minutes))}"]


def _fraction(top: int, bottom: int) -> list[str]:
    part = {2: "half", 4: "quarter"}.get(bottom) or _spell(bottom, FormatPurpose.ORDINAL)
    named = [f"one {part}", f"a {part}"] if top == 1 else [f"{_spell(top)} {part}s"]
    return [*named, f"{_spell(top)} {_spell(bottom)}"]


def _digits(digits: str, zero: str) -> str:
    return " ".join(_spell(int(digit)) if int(digit) else zero for digit in digits)


def _spell(number: int, purpose: FormatPurpose = FormatPurpose.CARDINAL) -> str:
    return _engine().format_number(number, purpose).text.replace("-", " ")


@cache
def _engine() -> RbnfEngine:
    return RbnfEngine.for_language("en")
