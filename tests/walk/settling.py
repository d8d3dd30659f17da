"""Whether the server and both tabs have come to rest. What never does is a fault."""

from dataclasses import fields, replace

from tests.walk.setups import PROMPT, TEMPERATURE, Setup, conversations_setup
from tests.walk.views import Served


def _comparable(page):
    values = {field.name: getattr(page, field.name) for field in fields(Served)}
    del values["threads"]
    values["columns"] = len(page.threads)
    # A fresh page has only the checkpoint of a running reply.
    turns = [replace(turn, text="") if turn.is_running else turn for turn in page.turns]
    values["turns"] = len(turns)
    for number, turn in enumerate(turns, start=1):
        values |= {f"turn {number}'s {field.name}": getattr(turn, field.name) for field in fields(turn)}
    return values


def replies_have_settled(outcome):
    """Only those that the provider holds open are still running."""
    for name, view in outcome.after.items():
        if view.is_gone:
            continue
        is_actors = view.conversation == outcome.now.conversation
        new = [each for each in outcome.exchanges if each.is_held and is_actors]
        held = new + outcome.provider.held_in(view.conversation)
        running = sum(row.is_running for row in view.rows)
        if running != len(held):
            yield "settles", f"{name}'s map has {running} running replies, and the provider has {len(held)}"
        replaying = sum("Stop the replay" in banner for banner in view.replays)
        of_replays = [each for each in held if each.replay or (each in new and outcome.intent.replays)]
        if replaying > len(of_replays):
            yield "settles", f"{name} shows a replay as running, and it makes no call"
        running_turns = [turn for turn in view.turns if turn.is_running]
        silent = sum(not set(turn.words) & {each.word for each in held} for turn in running_turns)
        if silent > sum(not each.written for each in held):
            yield "settles", f"{name} shows a running reply without its words: {view}"


def equals_a_fresh_page(outcome):
    for name, view in outcome.after.items():
        if not view.fresh:
            yield "settles", f"{name}'s address keeps changing"
        elif view.is_gone:
            ends, fresh_ends = ([thread[-1:] for thread in each.threads] for each in (view, view.fresh))
            if view.fresh_status == 200 and view.turns and fresh_ends == ends:
                yield "fresh-page", f"{name} says that its branch is pruned, and a fresh page shows it"
        elif view.fresh_status != 200:
            yield "fresh-page", f"{name}'s address answers {view.fresh_status}"
        elif (live := _comparable(view)) != (fresh := _comparable(view.fresh)):
            key = next(key for key in live if live[key] != fresh.get(key))
            yield "fresh-page", f"{name} has {live[key]!r} for {key}, and a fresh page has {fresh.get(key)!r}"
        elif view.heard < view.fresh_revision:
            yield "settles", f"{name} has heard of revision {view.heard}, not {view.fresh_revision}"


def maps_agree(outcome):
    def drawn(view):
        return {row.id: "a running reply" if row.is_running else row for row in view.rows}

    one, other = outcome.after.values()
    if one.conversation == other.conversation and one.rows and other.rows:
        in_a, in_b = drawn(one), drawn(other)
        for key in in_a | in_b:
            if in_a.get(key) != in_b.get(key):
                yield "maps-agree", f"one tab's map has {in_a.get(key)}, and the other's has {in_b.get(key)}"


def _is_already_so(view, settings):
    """The other tab has sent the same change down this branch, or the column that differed has gone."""
    labels = {"system_prompt": PROMPT, "temperature": TEMPERATURE}
    values = dict(view.pending_field)
    reset = values.pop("reset", [])
    change = {labels.get(name): str(value) for name, value in values.items()}
    shown = Setup([], None).below(view.turns)
    base = conversations_setup(view.system_prompt, settings)
    branch = base.below(view.turns)
    follows = {
        "system_prompt": branch.rules == base.rules,
        "temperature": branch.temperature == base.temperature,
    }
    return None not in change and shown.changed_by(change) == shown and all(map(follows.get, reset))


def a_pending_setup_is_shown(outcome):
    for name, view in outcome.after.items():
        has_pending = bool(view.pending_field) and (
            bool(view.pending) or not _is_already_so(view, outcome.settings_of(view.conversation))
        )
        if has_pending != bool(view.pending) and not view.is_gone:
            would = "would" if has_pending else "would not"
            yield (
                "pending-setup",
                f"{name}'s next message {would} change the setup, and it shows {view.pending}",
            )
