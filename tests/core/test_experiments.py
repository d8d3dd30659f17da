import pytest

from conversations.core.experiments import NAME_LENGTH, NewVariant, named, title_of_experiment
from conversations.core.setup_change import Change

AGENT = "You are a support agent."


def variant(model="x/a", name="", **setup):
    return NewVariant(name, model, Change(**setup))


@pytest.mark.parametrize(
    ("variants", "names"),
    [
        ([variant(), variant("x/b"), variant()], ["a", "b", "a (2)"]),
        (
            [
                variant(),
                variant(system_prompt=f"{AGENT} Be warm."),
                variant(system_prompt=f"{AGENT} Be brief."),
            ],
            ["Unchanged", "Setup 2", "Setup 3"],
        ),
        (
            [variant(temperature=0.2, tools=()), variant(system_prompt="")],
            ["Temperature 0.2, no tools", "No system prompt"],
        ),
        (
            [variant(model, system_prompt=prompt) for prompt in "xy" for model in ("x/a", "x/b")],
            ["Setup 1", "Setup 1", "Setup 2", "Setup 2"],
        ),
        (
            [variant(temperature=1), variant(name="Temperature 1.0")],
            ["Temperature 1.0 (2)", "Temperature 1.0"],
        ),
    ],
)
def test_a_variant_is_named_after_what_sets_it_apart(variants, names):
    assert [each.name for each in named(variants, [])] == names


def test_a_later_variant_shares_its_setups_number_and_takes_no_others():
    present = [variant(name="Setup 2", system_prompt="x")]
    later = [variant(system_prompt="y"), variant("x/b", system_prompt="x"), variant(system_prompt="x")]
    assert [each.name for each in named(later, present)] == ["Setup 3", "Setup 2", "Setup 2 (2)"]


def test_a_made_name_fits():
    long = variant(system_prompt="", temperature=0.5, max_tokens=100, reasoning_effort="high")
    assert max(len(each.name) for each in named([long] * 16, [])) <= NAME_LENGTH


def test_an_experiment_is_named_after_what_it_compares():
    square = [variant(model, system_prompt=prompt) for prompt in "12" for model in ("x/a", "x/b")]
    titles = map(title_of_experiment, [square, square[:2], square[:3], [variant(), variant(temperature=0)]])
    assert list(titles) == [
        "2 setups \N{MULTIPLICATION SIGN} 2 models",
        "2 models",
        "3 variants",
        "2 setups",
    ]
