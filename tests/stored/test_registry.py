from django.apps import apps
from django.conf import settings
from django.db import connection, models

from conversations.stored.registry import (
    ERASED_WITH_A_CONVERSATION,
    ERASED_WITH_A_TURN,
    OF_AN_ACCOUNT,
    TABLES,
)

TEXT = (models.CharField, models.TextField, models.JSONField, models.FileField, models.BinaryField)
# The index follows its entries by triggers. The others hold migrations' names, and counts of failed sign-ins.
WITH_NO_MODEL = ("conversations_searchindex", "django_migrations", settings.RATE_LIMIT_TABLE)


def test_every_model_is_in_the_registry_once():
    stored = [model._meta.label for model in apps.get_models(include_auto_created=True)]
    assert sorted(table.model._meta.label for table in TABLES) == sorted(stored)


def test_the_database_has_no_other_table(database):
    known = {table.model._meta.db_table for table in TABLES}
    others = set(connection.introspection.table_names()) - known
    assert [name for name in others if not name.startswith(WITH_NO_MODEL)] == []


def test_every_column_of_text_is_classified_once():
    for table in TABLES:
        columns = [field.name for field in table.model._meta.concrete_fields if isinstance(field, TEXT)]
        assert sorted([*table.words, *table.other_text]) == sorted(columns), table.model


def test_words_always_belong_to_someone_and_have_a_name():
    assert [t.model for t in TABLES if t.words and not (t.label and (t.conversation or t.owner))] == []


def test_a_row_is_erased_before_any_row_that_it_names():
    in_order = [table.model for table in (*ERASED_WITH_A_TURN, *ERASED_WITH_A_CONVERSATION, *OF_AN_ACCOUNT)]
    for table in TABLES:
        for field in table.model._meta.concrete_fields:
            is_binding = field.is_relation and field.db_constraint and field.related_model in in_order
            if is_binding and field.remote_field.on_delete is not models.SET_NULL:
                assert in_order.index(table.model) <= in_order.index(field.related_model), field
