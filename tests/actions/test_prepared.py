"""A prepared query gives what the ORM gives."""

from datetime import timedelta

import pytest
from django.utils import timezone

from conversations.db.prepared import prepared, prepared_update
from conversations.models import Turn
from tests.support.trees import chain, store_tree


def older_but_not(conversation_id, depths, before):
    return Turn.objects.filter(conversation=conversation_id, created_at__lt=before).exclude(depth__in=depths)


@pytest.mark.parametrize("depths", [[], [1], [0, 3], [0, 1, 2, 3]])
def test_models_tuples_and_single_values(user, depths):
    conversation, _ = store_tree(user, chain(4))
    arguments = conversation.id, depths, timezone.now() + timedelta(seconds=1)

    def models(*given):
        return older_but_not(*given).order_by("depth")

    def columns(turn):
        return [getattr(turn, field.attname) for field in Turn._meta.concrete_fields]

    assert list(map(columns, prepared(models)(*arguments))) == list(map(columns, models(*arguments)))
    for fields, flat in [(("starred", "stored_parts", "parent_id"), False), (("id",), True)]:

        def values(*given, fields=fields, flat=flat):
            return models(*given).values_list(*fields, flat=flat)

        assert prepared(values)(*arguments) == list(values(*arguments))
    assert len(models(*arguments)) == 4 - len(depths)


def test_each_call_has_its_own_arguments_and_text_stays_text(user):
    _, (first, second) = store_tree(user, chain(2))
    set_preview = prepared_update(lambda turn_id, text: (Turn.objects.filter(pk=turn_id), {"preview": text}))
    previews = prepared(lambda ids: Turn.objects.filter(pk__in=ids).order_by("depth").values_list("preview"))
    assert (set_preview(first.id, "'; -- %s"), set_preview(None, "nobody's")) == (1, 0)
    assert previews([first.id, second.id]) == [("'; -- %s",), ("Turn 1",)]
    assert (previews([second.id]), previews([])) == ([("Turn 1",)], [])
