"""Going elsewhere, which changes nothing that is stored."""

from tests.walk.operations.registry import operation
from tests.walk.person import need
from tests.walk.places import is_still_at
from tests.walk.views import words_of


def looks_elsewhere(me):
    me.intent.moves = me.intent.only_looks = True


@operation(3)
def fork_here(me):
    turn = me.turn_with("Fork here")
    words = words_of(me.path_to(turn)[1])
    me.press(turn.region, "Fork here")
    looks_elsewhere(me)
    me.expect("arrives", f"the thread ends with {words}", lambda now: now.words == words)


@operation(4)
def use_the_pager(me):
    label = me.pick(["Next version", "Previous version"])
    turn = me.turn_with(label)
    above = words_of(me.path_to(turn)[1][:-1])
    me.press(turn.region, label)
    looks_elsewhere(me)
    me.goes_to(above)
    me.expect("arrives", "the tab shows another version", lambda now: not now.thread_of(turn))


@operation(4)
def click_a_row(me):
    labelled = [row for row in me.view.rows if row.labels]
    row = me.pick(labelled if labelled and me.number() % 2 == 0 else me.view.rows)
    me.tab.do("clickRow", row.id, False)
    me.story.append(f"clicks the map's row {row.text!r}")
    looks_elsewhere(me)
    me.expect("arrives", f"the tab shows {row.words}", lambda now: set(row.words) <= set(now.words))
    me.expect(
        "labelled-row",
        f"the tab is on the branch marked {sorted(row.labels)}",
        lambda now: row.labels <= now.labels or now.is_fork,
    )


@operation(4)
def go_to_the_main_line(me):
    need("main" in me.view.labelled)
    me.tab.page.keyboard.press("Alt+m")
    me.story.append("presses Alt+M")
    looks_elsewhere(me)
    me.expect("main-line", "the tab is on the main line", lambda now: now.is_main)


@operation(3)
def back_to_the_passage(me):
    turn = me.turn_with("Back to this passage")
    above = words_of(me.path_to(turn)[1][:-1])
    left = me.walk.ledger.asked_from.get(turn.words[-1])
    me.press(turn.region, "Back to this passage")
    looks_elsewhere(me)
    me.goes_to(above)
    me.expect("arrives", "the side question is not shown", lambda now: not now.thread_of(turn))
    # From one side question to another, either way back would do.
    if left and not (
        left.has_columns or left.is_fork or left.draft or any(each.is_question for each in left.turns)
    ):
        me.expect(
            "passage",
            f"the tab is on the branch that it left, {left}",
            lambda now: is_still_at(left, now) or now.conversation != left.conversation,
        )


@operation(2, on_a_pruned_branch=True)
def open_from_the_sidebar(me):
    conversation, title = me.pick(me.view.chats)
    me.tab.do("openChat", conversation)
    me.story.append(f"opens {title!r} from the sidebar")
    looks_elsewhere(me)
    me.expect("arrives", "the tab is in that conversation", lambda now: now.conversation == conversation)
    # Either tab's place will do, as both are this person's.
    left = me.walk.ledger.last_places(conversation)
    if left and not any(view.has_columns or view.is_gone for view in left):
        me.expect(
            "reopens",
            f"the tab is where it was left: {' or '.join(map(str, left))}",
            lambda now: any(is_still_at(view, now) for view in left),
        )


@operation(0.7)
def new_chat(me):
    need(me.view.conversation)
    me.press("sidebar", "New chat.*")
    looks_elsewhere(me)
    me.expect("arrives", "the tab is on New chat", lambda now: not now.conversation and not now.turns)


@operation(2, on_a_pruned_branch=True)
def join_the_other_tab(me):
    there = me.other.view
    need(there.address != me.view.address and not there.is_gone)
    me.tab.page.goto(there.address)
    me.story.append("opens the other tab's address")
    looks_elsewhere(me)
    me.expect("arrives", f"the tab shows {there}", lambda now: is_still_at(there, now))


@operation(1, with_a_form_open=True, on_a_pruned_branch=True)
def reload(me):
    me.tab.page.reload()
    me.story.append("reloads")
    me.unfinished = None
    me.intent.closes_a_form = True
    pending = me.view.pending
    # One on a pruned branch stays with that branch.
    if not me.view.is_gone:
        me.expect("pending-setup", f"{pending} still waits", lambda now: now.pending == pending)
    else:
        me.intent.moves = True
        me.expect(
            "offers-restore",
            "a pruned branch can be restored",
            lambda now: now.can_restore or not now.is_gone,
        )


def _through_history(me, go, label):
    before, visited = me.view, dict(me.walk.ledger.entries)
    go()
    me.story.append(f"presses {label}")
    me.unfinished = None
    looks_elsewhere(me)
    # Its turns may have been pruned since.
    me.intent.may_be_refused = True
    me.expect(
        "history",
        "the tab is where it was at that point in its history",
        lambda now: now.is_gone or now.entry not in visited or is_still_at(visited[now.entry], now),
    )
    me.expect(
        "dialog-closes",
        "the dialog of the place that it left has closed",
        lambda now: not now.dialog or now.address == before.address,
    )


@operation(2.5, with_a_form_open=True, on_a_pruned_branch=True)
def back(me):
    need(me.view.can_go_back)
    _through_history(me, me.tab.page.go_back, "Back")


@operation(6, with_a_form_open=True, on_a_pruned_branch=True)
def forward(me):
    need(me.view.can_go_forward)
    _through_history(me, me.tab.page.go_forward, "Forward")


@operation(2, with_a_form_open=True, on_a_pruned_branch=True)
def cancel(me):
    form = me.pick(me.view.forms)
    me.press(form.region, "Cancel")
    me.unfinished = None
    me.intent.closes_a_form = True


@operation(2, with_a_form_open=True, on_a_pruned_branch=True)
def escape(me):
    need(me.view.dialog)
    me.tab.page.keyboard.press("Escape")
    me.story.append("presses Escape")
    me.unfinished = None
    me.intent.closes_a_form = True
    me.expect("escapes", "the dialog has closed", lambda now: not now.dialog)


@operation(10, on_a_pruned_branch=True)
def leave_a_pruned_branch(me):
    need(me.view.is_gone)
    label = me.pick(["Restore", "Go to what is left"])
    me.press("page", label)
    me.intent.moves = True
    me.intent.restores = me.intent.moves_labels = label == "Restore"
    me.expect("arrives", "the tab is on a branch that exists", lambda now: not now.is_gone)
