"""Nothing is gone, unless the step said that it would go."""

from collections import Counter
from itertools import pairwise

from tests.walk.words import words_in


def _maps(outcome):
    """Each open conversation's map, before and after."""
    for view in outcome.after.values():
        if not view.is_gone:
            yield outcome.ledger.rows.get(view.conversation, []), view


def turns_are_kept(outcome):
    for rows, view in _maps(outcome):
        # A reply that is continued may change its row.
        lost = Counter(word for row in rows for word in row.words)
        lost -= Counter(word for row in view.rows for word in row.words)
        ids = {row.id for row in view.rows}
        gone = [row.text for row in rows if row.id not in ids and set(row.words) & set(lost)]
        if len(gone) > outcome.intent.prunes:
            yield "turn-lost", f"{gone} went, and the step said that {outcome.intent.prunes} turns would"


def labels_are_kept(outcome):
    intent = outcome.intent
    for rows, view in _maps(outcome):
        labelled, ids = view.labelled, {row.id for row in view.rows}
        for row in rows:
            for label in row.labels:
                may_go = label in intent.drops_labels and not (intent.prunes and row.id in ids)
                if label not in labelled and not may_go:
                    yield "label-lost", f"{label!r} has gone from {row.text!r}, and the step did not say so"
                elif (
                    label in labelled and labelled[label].id != row.id and not (may_go or intent.moves_labels)
                ):
                    yield "label-moved", f"{label!r} moved from {row.text!r} to {labelled[label].text!r}"


def marks_are_kept(outcome):
    for name, view in outcome.after.items():
        for above, turn in [] if view.is_gone else pairwise([None, *view.turns]):
            was = outcome.ledger.turns.get(turn.id, turn)
            known = was.marks
            # A piece that is now shown apart takes its own marks along.
            if above and above.is_reply and turn.is_reply and set(above.words) & set(was.words):
                known = known - (above.marks - turn.marks)
            if known != turn.marks and not turn.is_running and not outcome.intent.may_mark(turn):
                yield "mark-lost", f"{turn.words} had {sorted(known)}, and has {sorted(turn.marks)} in {name}"


def settings_are_kept(outcome):
    for name, view in outcome.after.items():
        if view.is_gone or not view.conversation:
            continue
        settings = outcome.settings_of(view.conversation)
        if view.title != settings.get("title", view.title):
            yield "settings", f"{name}'s title is {view.title!r}, not {settings['title']!r}"
        expected = settings.get("system_prompt", [])
        if not view.has_columns and words_in(view.system_prompt) != expected:
            yield "settings", f"{name}'s system prompt is {words_in(view.system_prompt)}, not {expected}"


def drafts_are_kept(outcome):
    for word, draft in outcome.ledger.drafts.items():
        view = outcome.after[draft.tab]
        if word in outcome.intent.sends or view.conversation != draft.conversation or view.is_gone:
            continue
        # One whose turn is in the trash has nowhere to be shown.
        ids = {row.id for row in view.rows}
        is_pruned = any(thread and thread[-1].id not in ids for thread in draft.places[-1].threads)
        if word not in view.draft and not view.leads_to_a_draft and not is_pruned:
            yield (
                "draft-hidden",
                f"{draft.tab}'s draft {word} is not in the box, and nothing leads to it: {view}",
            )


def sent_drafts_are_gone(outcome):
    for name, view in outcome.after.items():
        if view.draft and view.draft in [*outcome.ledger.sent, outcome.intent.sends]:
            yield "draft-sent", f"{name} still holds {view.box!r}, which has been sent"


def forms_are_kept(outcome):
    for name, view in outcome.after.items():
        may_close = name == outcome.actor and (outcome.intent.moves or outcome.intent.closes_a_form)
        if view.is_gone or may_close or outcome.intent.prunes:
            continue
        for form in outcome.before[name].forms:
            now = view.form(form.region)
            own = {word for word in form.typed if outcome.ledger.typists.get(word) == name}
            is_typed_in = own - set(outcome.before[name].words)
            if is_typed_in and (not now or now.typed != form.typed):
                yield "form-lost", f"{name} lost {form.typed} from its open form"
