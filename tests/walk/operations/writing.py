"""Writing messages, and getting replies."""

from itertools import dropwhile, takewhile

from tests.walk.operations.registry import operation
from tests.walk.person import need
from tests.walk.views import facts_of, words_of
from tests.walk.words import words_in

MODELS = ["model-a", "model-b"]
# A page shows only 40 turns of a path.
LONGEST_THREAD = 24
NEVER_SENT = ("failed", "blocked")


def each_of(models):
    return [[model] for model in models]


def maybe_pick_a_model(me, region):
    if me.number() % 3 == 2:
        me.choose(region, "Model", me.pick(MODELS))
    return me.form(region).models


def models_for(me, turn):
    """The picker's. It describes the end of the thread, so an earlier reply may keep its own."""
    if me.view.has_columns:
        return MODELS
    return me.view.models[:1] if me.is_an_end(turn) else [*me.view.models[:1], turn.model]


def replies_to(me, prompt):
    thread = me.view.thread_of(prompt)
    below = list(dropwhile(lambda turn: turn.id != prompt.id, thread))[1:]
    return list(takewhile(lambda turn: turn.is_reply, below))


@operation(3)
def type_a_draft(me):
    word = me.word("ask")
    me.type("composer", "Message", f"{me.view.box} {word}".strip())
    me.walk.ledger.typed(word, me)


@operation(2)
def pick_a_model(me):
    me.choose("composer", "Model", me.pick(model for model in MODELS if model not in me.view.models[:1]))


@operation(10)
def send(me, further_models=()):
    view = me.view
    need(not view.can_stop and all(len(each) < LONGEST_THREAD for each in view.threads))
    words = view.draft or [me.word("ask")]
    if view.has_columns:
        for thread, heading in zip(view.threads, view.headings, strict=True):
            models = [model for model in MODELS if model in heading] or MODELS
            me.asks(me.path_to(need(thread)[-1]), then=words, models=[models], changes=[view.pending])
        me.intent.moves_labels = True
    else:
        models = each_of([*view.models, *further_models])
        me.asks((view.system_prompt, view.turns), then=words, models=models, changes=[view.pending])
        me.goes_to(view.words + words)
        me.keeps_labels()
        me.fanned_labels = set() if view.is_fork else view.labels
    if not view.draft:
        me.type("composer", "Message", words[0])
        me.walk.ledger.typed(words[0], me)
    me.command("composer", "Send.*")
    me.expect("pending-setup", "no change to the setup still waits", lambda now: not now.pending)
    me.intent.sends = words
    me.intent.extends = [] if view.is_fork else view.threads


@operation(2)
def fan_out(me):
    need(len(me.view.models) == 1 and not me.view.can_stop)
    need(len(me.view.turns) < LONGEST_THREAD)
    models = [me.pick(MODELS) for _ in range(me.pick([2, 1]))]
    for model in models:
        me.choose("composer", "Ask another model too", model)
    send(me, models)


@operation(5)
def edit(me):
    turn = me.turn_with("Edit", lambda turn: not me.view.form(f"editor:{turn.id}"))
    editor = f"editor:{turn.id}"
    word = me.word({"user": "ask", "assistant": "rewrite", "note": "note"}[turn.role])
    me.open(turn.region, "Edit", editor)
    types_first = me.number() % 3 != 2
    if types_first:
        me.type(editor, "Edited text", word)
    yield
    if not types_first:
        me.type(editor, "Edited text", word)
    system_prompt, path = me.path_to(turn)
    if turn.role == "user":
        models = each_of(maybe_pick_a_model(me, editor))
        # It keeps the change that its reply has.
        replies = replies_to(me, turn)
        changes = [each.setup for each in [path[-1], *replies]] if replies else None
        me.asks(
            (system_prompt, path[:-1]),
            then=[word],
            models=models,
            optional=facts_of(path[-1:]),
            changes=changes,
        )
        is_halted_here = any("halted" in each and "Show" not in each for each in me.view.replays)
        if is_halted_here and len(path) == len(me.view.turns) - 1:
            me.walk.ledger.mended[me.view.conversation] = turn.words, word
        # An unanswered prompt is its branch's last turn.
        me.intent.moves_labels = me.is_an_end(turn)
    elif me.is_an_end(turn):
        me.intent.replaces = turn
        me.keeps_labels()
    elif turn.is_reply:
        me.intent.moves_labels = True
    me.submit("Save|Save and send", editor)
    me.goes_to([*words_of(path[:-1]), word])
    me.expect("arrives", f"the tab shows {word}", lambda now: word in now.words)
    me.keeps_columns(turn)


def another_take(me, turn, models, *, change=(), instruction=""):
    system_prompt, path = me.path_to(turn)
    facts = facts_of(path[-1:])
    me.walk.provider.plan(me.step.ending, continues=need(path[:-1])[-1].is_reply)
    me.asks(
        (system_prompt, path[:-1]),
        models=models,
        answered=True,
        optional=facts,
        changes=[path[-1].setup, dict(change)],
        instruction=instruction,
    )
    me.goes_to(words_of(path[:-1]))
    me.keeps_columns(turn)
    me.expect("fact-follows", f"{facts} is still pinned", lambda now: set(facts) <= set(facts_of(now.turns)))
    me.intent.moves_labels = True
    if me.is_an_end(turn):
        me.intent.replaces = turn
        me.keeps_labels()


@operation(4)
def regenerate(me):
    turn = me.turn_with("Regenerate")
    instruction = turn.instruction if turn.status in NEVER_SENT else ""
    another_take(me, turn, [models_for(me, turn)], instruction=instruction)
    me.command(turn.region, "Regenerate")


@operation(2.5)
def regenerate_with(me):
    turn = me.turn_with("Regenerate with…")
    me.open(turn.region, "Regenerate with…")
    models = maybe_pick_a_model(me, "dialog")
    if me.number() % 3 != 1:
        me.type("dialog", "Instruction.*", me.word("wish"))
    yield
    # An earlier dialog's unsent instruction comes back too.
    instruction = " ".join(me.form().typed)
    reworked, old = me.walk.ledger.reworked, me.path_to(turn)[1][-1]
    # A take that came to nothing stands for the reply that it was to rework.
    about = [] if old.status in NEVER_SENT else old.words
    about = about or [word for wish in words_in(old.instruction) for word in reworked[wish]]
    reworked |= dict.fromkeys(words_in(instruction), about)
    another_take(me, turn, each_of(models), instruction=instruction)
    shown = words_in(instruction)

    def is_shown(now):
        new = [each for each in now.turns if each.is_reply and each.id not in known]
        return all(words_in(each.instruction) == shown for each in new)

    known = {row.id for row in me.view.rows}
    me.expect("instruction", f"the new take shows the instruction {shown}", is_shown)
    me.submit("Ask")


@operation(8)
def retry(me):
    turn = me.turn_with("Retry", or_a_piece=True)
    another_take(me, turn, [models_for(me, turn)], instruction=turn.instruction)
    me.command(turn.region, "Retry")


@operation(6)
def keep(me):
    turn = me.turn_with("Keep this text", or_a_piece=True)
    me.goes_to(words_of(me.path_to(turn)[1]))
    me.command(turn.region, "Keep this text")
    me.intent.replaces, me.intent.moves_labels = turn, True

    def is_kept(now):
        return any(each.is_sent and set(turn.words) <= set(each.words) for each in now.turns)

    me.expect("kept", f"{turn.words} will be sent", is_kept)


@operation(12)
def continue_reply(me):
    turn = me.turn_with("Continue", or_a_piece=True)
    path = me.path_to(turn)
    me.walk.provider.plan(me.step.ending, continues=True)
    me.asks(path, models=[models_for(me, turn)], answered=True)
    me.goes_to(words_of(path[1]))
    me.keeps_columns(turn)
    me.intent.moves_labels = True
    if me.is_an_end(turn):
        me.keeps_labels()
        # A failed reply stays as it is, and a copy goes on.
        if turn.status == "failed":
            me.intent.replaces = turn
        elif not me.view.is_fork:
            me.intent.extends = [me.view.thread_of(turn)]
    me.command(turn.region, "Continue")


@operation(8)
def stop(me):
    need(me.view.can_stop)
    me.command("composer", "Stop.*")
    me.expect("stops", "no reply in the tab is running", lambda now: not now.can_stop)


@operation(6, with_a_form_open=True)
def let_replies_finish(me):
    held = need(me.walk.provider.held_in(me.view.conversation))
    me.story.append(f"waits while {', '.join(each.word for each in held)} finishes")
    me.intent.replays = [each.replay for each in held if each.replay]
    me.intent.moves_labels = bool(me.intent.replays)
    # Two replays would race for a plan that holds only one call.
    me.walk.provider.plan(me.step.ending if len(me.intent.replays) == 1 else "finishes", only_call=0)
    for each in held:
        each.reply.resume()


@operation(4)
def ask_about_this(me):
    turn = me.turn_with("Fork here", lambda turn: turn.is_reply and words_in(turn.text))
    quoted, word = turn.words[-1], me.word("question")
    need(len(me.view.thread_of(turn)) < LONGEST_THREAD)
    me.tab.do("selectWord", turn.region, quoted)
    me.waits_for("page", "Ask about this")
    me.open("page", "Ask about this")
    me.type("dialog", "Question", word)
    models = maybe_pick_a_model(me, "dialog")
    yield
    path = me.path_to(turn)
    me.asks(path, then=[quoted, word], models=each_of(models))
    me.submit("Ask")
    me.walk.ledger.asked_from[word] = me.view
    me.goes_to([*words_of(path[1]), quoted, word])
    me.keeps_columns(turn)
