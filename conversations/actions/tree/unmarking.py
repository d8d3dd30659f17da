"""Brings a batch of turns into the tree with one write, however many they are."""

from conversations.actions import jobs
from conversations.actions.job_steps import Run
from conversations.actions.locks import lock_conversation
from conversations.core.batches import batches
from conversations.models import Job, PruneBatch, Turn
from conversations.queries.pruning import links_of


def show_for_good(batch: PruneBatch) -> None:
    """Its turns are in the tree from now on. A job then takes its mark off them."""
    PruneBatch.objects.filter(pk=batch.pk).update(stage=PruneBatch.Stage.UNMARKING)
    state = {"batch": batch.pk, "conversation": str(batch.conversation_id)}
    jobs.begin_after_commit(Job(kind=jobs.Kind.UNMARK, state=state))


def unmark(run: Run) -> None:
    # Another prune may mark some of them again meanwhile.
    marked = Turn.objects.filter(prune_batch=run.state["batch"])
    for some in batches(links_of(marked), lambda link: link.tokens):
        with run.step():
            lock_conversation(run.state["conversation"])
            ids = Turn.objects.filter(pk__in=[link.id for link in some]).values_list("pk", "prune_batch")
            own = [turn_id for turn_id, batch_id in ids if batch_id == run.state["batch"]]
            Turn.objects.filter(pk__in=own).update(prune_batch=None)
    with run.step():
        lock_conversation(run.state["conversation"])
        PruneBatch.objects.filter(pk=run.state["batch"]).delete()
        run.end()
