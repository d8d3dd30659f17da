"""Deletes an account. Its rows in the usage ledger and the audit log stay."""

from django.db import transaction

from conversations.actions import jobs
from conversations.actions.accounts.deactivating import stop_work_of
from conversations.actions.accounts.users import check_not_last_admin
from conversations.actions.erasing import erase_conversations
from conversations.actions.files import remove_unused_files
from conversations.actions.imports.uploads import forget_imports_of
from conversations.actions.job_steps import Postponed, Run
from conversations.actions.locks import lock_user, touch_living_account
from conversations.actions.scrubbing import leave_no_trace
from conversations.core.batches import MOST_ROWS
from conversations.models import Conversation, Job, Upload, User
from conversations.stored.registry import OF_AN_ACCOUNT
from conversations.stored.table import Table


@transaction.atomic
def delete_account(user: User) -> None:
    """From now on nobody can sign in as them, or read what was theirs. A job deletes the rows."""
    check_not_last_admin(user)
    touch_living_account(user.pk)
    forget_imports_of(user)
    user.is_active = False
    user.save(update_fields=["is_active"])
    stop_work_of(user)
    jobs.begin_after_commit(Job(kind=jobs.Kind.LEAVE, owner_id=user.pk))


def erase_account(run: Run) -> None:
    user_id = run.job.owner_id
    assert user_id is not None
    if Job.objects.filter(owner_id=user_id, pk__lt=run.job.pk).exists():
        raise Postponed
    conversations = Conversation.objects.filter(owner=user_id)
    erase_conversations(run, conversations)
    for table in OF_AN_ACCOUNT:
        while table.rows_with(table.owner, [user_id])[MOST_ROWS:].exists():
            with run.step():
                _erase_some(table, user_id)
    with run.step():
        lock_user(user_id)
        # A request that was already under way may have added one.
        if conversations.exists():
            raise Postponed
        for table in OF_AN_ACCOUNT:
            _erase_some(table, user_id)
        run.end()
        leave_no_trace(in_index=True)


def _erase_some(table: Table, user_id: int) -> None:
    rows = table.rows.filter(
        pk__in=list(table.rows_with(table.owner, [user_id]).values_list("pk", flat=True)[:MOST_ROWS])
    )
    hashes = list(rows.values_list("file_id", flat=True)) if table.model is Upload else []
    if table.outlives_owner:
        rows.update(**{table.owner: None})
    else:
        rows.delete()
    remove_unused_files(hashes)
