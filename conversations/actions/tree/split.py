"""Split off: copies one path into a conversation of its own, which is hidden until it is whole."""

from uuid import UUID

from django.db import transaction
from django.utils import timezone

from conversations.actions import erasing, jobs
from conversations.actions.job_steps import Run
from conversations.actions.locks import lock_user, touch_living_account, touch_sidebar
from conversations.actions.tree.copies import id_of_copy
from conversations.actions.tree.growth import Added
from conversations.actions.tree.split_rows import Copier
from conversations.core.batches import batches, is_light
from conversations.core.branches import branch_ids, carriers, ends_added
from conversations.core.errors import Conflict, NotFound
from conversations.core.takes import count_branches
from conversations.models import Conversation, Job, Turn, User
from conversations.queries import access
from conversations.queries.paths import path_to
from conversations.queries.pruning import links_of
from conversations.queries.titles import is_title_on_path, title_from

# A copy costs several times what a mark does.
_TURNS_AT_ONCE = 100


@transaction.atomic
def split_off(user: User, turn_id: UUID) -> Added:
    """Returns the copy of that turn, which is the new conversation's leaf."""
    touch_living_account(user.pk)
    last = access.own_turn(user, turn_id)
    if not last.is_finished:
        raise Conflict("This reply is still being written. Wait for it, or stop it.")
    source, length = last.conversation, last.depth + 1
    conversation = Conversation.objects.create(
        owner=user,
        model=source.model,
        stored_options=source.stored_options,
        origin=last,
        temporary_until=source.temporary_until,
        revision=1,
        last_sequence=length,
        turn_count=length,
        is_arriving=True,
        trashed_at=timezone.now(),
    )
    copy_id = id_of_copy(conversation.id, last.id)
    state = {"last": str(copy_id), "copies": {}}
    job = Job(kind=jobs.Kind.SPLIT, owner_id=user.pk, conversation_id=conversation.id, state=state)
    if length <= _TURNS_AT_ONCE and is_light(sum(path_to(last.id).values_list("tokens", flat=True))):
        jobs.do_at_once(job)
    else:
        jobs.do_after_commit(job)
    return Added(Turn(id=copy_id, conversation=conversation))


def copy_in_steps(run: Run) -> None:
    conversation = Conversation.objects.get(pk=str(run.job.conversation_id))
    try:
        _copy_path(run, conversation)
    except NotFound:
        with run.step():
            lock_user(conversation.owner_id)
            run.end()
            erasing.give_up(conversation.owner_id, Conversation.objects.filter(pk=conversation.id))


def _copy_path(run: Run, conversation: Conversation) -> None:
    copier, path = Copier(conversation, run.state["copies"]), links_of(path_to(conversation.origin_id))
    following, nodes = {link.parent_id: link.id for link in path}, [link.node for link in path]
    firsts = branch_ids(nodes, carriers(nodes, {}), {})
    for fact_ids in batches(copier.facts_in_order()):
        with run.step():
            lock_user(conversation.owner_id)
            _original(conversation)
            copier.copy_facts(fact_ids)
            run.save()
    for some in batches(path[conversation.turns.count() :], lambda link: link.tokens, _TURNS_AT_ONCE):
        with run.step():
            lock_user(conversation.owner_id)
            _original(conversation)
            copier.copy_turns([link.id for link in some], following, firsts)
            run.save()
    has_its_title = is_title_on_path(_original(conversation))
    with run.step():
        touch_sidebar(conversation.owner_id)
        source = _original(conversation).conversation
        first = conversation.turns.get(sequence=1)
        Conversation.objects.filter(pk=conversation.id).update(
            title=source.title if has_its_title else title_from(first.preview),
            title_source=source.title_source if has_its_title else Conversation.TitleSource.FIRST_WORDS,
            system_prompt=copier.system_prompt(source.system_prompt_id),
            chosen_root_id=first.id,
            branch_count=ends_added(nodes, ()),
            branches_without_takes=count_branches(nodes),
            is_arriving=False,
            trashed_at=None,
        )
        run.end()


def _original(conversation: Conversation) -> Turn:
    """Raises `NotFound` if it has been erased since the copy began."""
    turns = Turn.objects.present().filter(pk=str(conversation.origin_id), conversation__is_erased=False)
    return access.found(turns.select_related("conversation").first())
