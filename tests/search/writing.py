from conversations.actions.conversations import create_conversation
from conversations.actions.tree import turns
from conversations.core.parts import Text
from conversations.models import PruneBatch, Turn
from conversations.presenters.search import Search


def write(user, *texts, title="Untitled", role="user"):
    """A new conversation in which each text is a root. Returns the turns."""
    conversation = create_conversation(user, title=title)
    return [
        turns.send(user, conversation.id, None, [Text(text=text)], role=role, reply=False).turn
        for text in texts
    ]


def found(user, query):
    return [hit.turn.text for hit in Search(user, query).turns(0, 100)]


def prune(turn_id):
    turn = Turn.objects.get(pk=turn_id)
    turn.prune_batch = PruneBatch.objects.create(conversation=turn.conversation)
    turn.save()
