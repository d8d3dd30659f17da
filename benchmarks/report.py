"""Prints each figure beside its baseline and its target, as rows of a Markdown table."""

from fractions import Fraction


def heading() -> None:
    print("| Work | Coppice | Baseline | Ratio | Target | |\n|---|---|---|---|---|---|", flush=True)


def compare(work: str, ours: float, baseline: float | None, unit: str, against: str, most: str) -> None:
    """`most` is the largest ratio that meets the target, such as 1/3. No baseline, no verdict."""
    if baseline is None:
        _row(work, amount(ours, unit), f"{against}: not run", "", most, "")
        return
    ratio = ours / baseline
    shown = f"1/{1 / ratio:.1f}" if 0 < ratio < 1 and Fraction(most) < 1 else f"{ratio:.2f}"
    _row(work, amount(ours, unit), f"{amount(baseline, unit)}, {against}", shown, most, _verdict(ratio, most))


def limit(work: str, ours: float, unit: str, most: float) -> None:
    _row(work, amount(ours, unit), "", "", amount(most, unit), _verdict(ours, str(most)))


def note(work: str, ours: str, baseline: str = "") -> None:
    _row(work, ours, baseline, "", "", "")


def amount(value: float, unit: str) -> str:
    return f"{value:,.0f} {unit}".strip() if value >= 100 else f"{value:.3g} {unit}".strip()


def _verdict(value: float, most: str) -> str:
    return "met" if value <= Fraction(most) else "**missed**"


def _row(*cells: str) -> None:
    print("|", " | ".join(cells), "|", flush=True)
