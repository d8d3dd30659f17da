import pytest
from django.test import override_settings

from conversations.actions.conversations import create_conversation
from conversations.actions.tree import turns
from conversations.core.errors import Invalid
from conversations.core.parts import Text
from conversations.models import Connection, SiteSettings
from tests.review.pages import page_of


@override_settings(DEFAULT_MODEL="")
def test_a_default_whose_key_cannot_be_read_is_not_swapped_for_another_providers(user, fake, restore_site):
    connection = Connection(name="private", kind="compatible", base_url=fake.openai_url)
    with override_settings(SECRET_KEY="an earlier secret key"):
        connection.set_key("the key")
    connection.save()
    SiteSettings.objects.update_or_create(pk=1, defaults={"default_model": "private/model"})
    assert page_of(user, "/").select_one("#composer-model [selected]").text == "private/model (not available)"
    conversation = create_conversation(user)
    with pytest.raises(Invalid, match="The key of the connection “private” cannot be read"):
        turns.send(user, conversation.id, None, [Text(text="Private words")])
    offer = page_of(user, f"/c/{conversation.id}/").select_one("[data-use-model]")
    assert offer["data-use-model"].startswith("openai/")
