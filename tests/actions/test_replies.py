"""Leases, and the limits that the actions enforce."""

from datetime import timedelta

import pytest
from django.test import override_settings
from django.utils import timezone

from conversations.actions.conversations import create_conversation
from conversations.actions.replies import leases, running
from conversations.actions.tree import turns
from conversations.core.errors import Conflict, TooLarge, TooMany
from conversations.core.parts import Text
from conversations.core.usage import Cycle, Usage
from conversations.models import Turn, UsageRecord


def send(user, conversation, text="hello", **options):
    return turns.send(user, conversation.id, None, [Text(text=text)], **options)


@pytest.fixture
def reply(user):
    return send(user, create_conversation(user)).replies[0]


def expire(reply):
    Turn.objects.filter(pk=reply.pk).update(lease_expires_at=timezone.now() - timedelta(seconds=1))


def test_finishing_again_after_a_lost_answer_enters_the_call_once(reply):
    cycle = Cycle(usage=Usage(output_tokens=7), seconds=1.234)
    for _ in range(2):
        running.finish_reply(reply, running.Ending("complete"), [Text(text="done")], cycle)
    reply.refresh_from_db()
    assert (len(reply.cycles), UsageRecord.objects.filter(turn_id=reply.id).count()) == (1, 1)


def test_an_abandoned_reply_fails_with_its_checkpoint_and_refuses_late_writes(reply):
    assert running.save_checkpoints({reply.id: [Text(text="saved")]}) == ({reply.id}, set())
    running.end_abandoned_replies([])
    assert Turn.objects.get(pk=reply.pk).status == "streaming"

    expire(reply)
    running.end_abandoned_replies([])
    assert running.save_checkpoints({reply.id: [Text(text="saved, late")]}) == (set(), {reply.id})
    cycle = Cycle(usage=Usage(output_tokens=7))
    running.finish_reply(reply, running.Ending("complete"), [Text(text="saved, later")], cycle)

    reply.refresh_from_db()
    assert (reply.status, reply.text, reply.error_kind) == ("failed", "saved", "interrupted")
    assert UsageRecord.objects.get(turn_id=reply.id).output_tokens == 7


def test_a_checkpoint_renews_the_lease(reply):
    soon = timezone.now() + leases.LEASE / 2
    Turn.objects.filter(pk=reply.pk).update(lease_expires_at=soon)
    running.save_checkpoints({reply.id: None})
    assert Turn.objects.get(pk=reply.pk).lease_expires_at > soon


def test_only_the_leases_holder_writes(reply):
    Turn.objects.filter(pk=reply.pk).update(lease_owner="another process")
    assert running.save_checkpoints({reply.id: [Text(text="stale")]}) == (set(), {reply.id})
    running.finish_reply(reply, running.Ending("complete"), [Text(text="stale")], None)
    reply.refresh_from_db()
    assert (reply.status, reply.text) == ("streaming", "")


def test_a_checkpoint_learns_of_a_stop_that_was_never_announced(user, reply):
    running.request_stop(user, reply.id)
    assert running.save_checkpoints({reply.id: None}).must_stop == {reply.id}
    expire(reply)
    running.end_abandoned_replies([])
    assert Turn.objects.get(pk=reply.pk).status == "stopped"


@override_settings(MAX_MESSAGE_BYTES=4)
def test_a_message_is_measured_in_bytes(user):
    conversation = create_conversation(user)
    send(user, conversation, "éé", reply=False)
    with pytest.raises(TooLarge, match="COPPICE_MAX_MESSAGE_BYTES"):
        send(user, conversation, "éé!", reply=False)


@override_settings(MAX_TURNS=3)
def test_a_send_that_would_pass_the_turn_limit_adds_nothing(user):
    conversation = create_conversation(user)
    send(user, conversation)
    with pytest.raises(Conflict, match="COPPICE_MAX_TURNS"):
        send(user, conversation)
    assert conversation.turns.count() == 2
    send(user, conversation, reply=False)


@override_settings(MAX_RUNNING_REPLIES=2)
def test_running_replies_are_limited_for_each_user(user, stranger, reply):
    conversation = create_conversation(user)
    send(user, conversation)
    with pytest.raises(TooMany, match="COPPICE_MAX_RUNNING_REPLIES"):
        send(user, conversation)
    send(stranger, create_conversation(stranger))
    running.finish_reply(reply, running.STOPPED, [], None)
    send(user, conversation)
