"""Each tab is where its person left it."""

from tests.walk.views import words_of
from tests.walk.words import starts_with


def _is_still_on(thread, now, view, replaced):
    """It may have grown, lost its end to a prune, or had another take of its last turn."""
    if starts_with(words_of(now), words_of(thread)):
        return True
    ids = {row.id for row in view.rows}
    left = [turn for turn in thread if turn.id in ids]
    if replaced and left and left[-1].id == replaced.id:
        left.pop()
    return len(left) < len(thread) and starts_with(words_of(now), words_of(left))


def is_still_at(before, now, replaced=None):
    if before.conversation != now.conversation:
        return False
    ids = {row.id for row in now.rows}
    if before.has_columns and any(turn.id not in ids for turn in before.turns):
        return True
    pairs = zip(before.threads, now.threads, strict=False)
    is_same_shape = len(before.threads) == len(now.threads)
    return is_same_shape and all(_is_still_on(old, new, now, replaced) for old, new in pairs)


def _bystanders(outcome):
    for name, now in outcome.after.items():
        before = outcome.before[name]
        if not (name == outcome.actor and outcome.intent.moves) and not before.is_gone and not now.is_gone:
            yield name, before, now


def tabs_stay(outcome):
    for name, before, now in _bystanders(outcome):
        ids = {turn.id for turn in before.turns}
        gained = [turn for turn in now.turns if turn.id not in ids]
        # A replay's copy of a side question is on the replay's own branch.
        may_gain = outcome.intent.restores or outcome.intent.replays or outcome.intent.prunes
        is_led_aside = not may_gain and any(each.is_question and each.role == "user" for each in gained)
        if not is_still_at(before, now, outcome.intent.replaces):
            yield "tab-moved", f"{name} was at {before}, and is at {now}"
        elif is_led_aside:
            yield "tab-led-aside", f"{name} was at {before}, and is on a side question: {now}"


def _has_typed(view):
    return any(set(form.typed) - set(view.words) for form in view.forms)


def tabs_follow_or_hold(outcome):
    intent = outcome.intent
    grown = {thread[-1].id for thread in intent.extends if thread}
    for name, before, now in _bystanders(outcome):
        if (
            name == outcome.actor
            or before.has_columns
            or not before.turns
            or before.turns[-1].id not in grown
        ):
            continue
        has_grown = len(now.turns) > len(before.turns) or len(now.words) > len(before.words)
        has_draft = before.draft and before.draft != intent.sends
        # A continuation is the same reply, and need not hold anyone.
        is_continuation = all(turn.is_reply for turn in now.turns[len(before.turns) :])
        # One that mirrors the acting tab's draft goes where that takes it.
        owners = [outcome.ledger.owners_of(word, before.turns[-1]) for word in before.draft]
        is_mirror = all(outcome.actor in each for each in owners)
        if (
            ((has_draft and not is_mirror) or before.is_fork)
            and has_grown
            and not is_continuation
            and before.draft != intent.sends
        ):
            yield "tab-holds", f"{name} was at {before}, and must not follow: {now}"
        is_silent = outcome.exchanges and not intent.sends and not outcome.exchanges[0].written
        if not (has_grown or has_draft or before.is_fork or _has_typed(before) or is_silent):
            yield "tab-follows", f"{name} has no draft, and did not follow its branch: {now}"


def tabs_follow_their_replays(outcome):
    for name, before, now in _bystanders(outcome):
        is_own = any(replay.tab == name for replay in outcome.intent.replays)
        if is_own and now.is_fork and not before.is_fork and not before.forms:
            yield "follows-own-replay", f"{name} did not follow its own replay: {now}"


def _is_at(place, now):
    """A reply that was running has more words by now."""
    is_as_long = [len(thread) for thread in place.threads] == [len(thread) for thread in now.threads]
    return is_as_long and all(
        starts_with(words_of(new), words_of(old)) for old, new in zip(place.threads, now.threads, strict=True)
    )


def drafts_stay(outcome):
    now = outcome.now
    for word in now.draft if outcome.intent.only_looks and not now.has_columns else []:
        draft = outcome.ledger.drafts.get(word)
        if draft and not any(_is_at(place, now) or place.has_columns for place in draft.places):
            yield "draft-moved", f"{word} was typed at {draft.places[0]}, and is now at {now}"
