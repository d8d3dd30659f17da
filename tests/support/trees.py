from uuid import uuid4

from conversations.models import Conversation, Turn


def store_tree(user, parents, texts=None):
    """Writes a big tree quickly. Turn i is below `parents[i]`, or a root, and by default says "Turn i"."""
    conversation = Conversation.objects.create(owner=user, title="A big tree", model="openai/model-a")
    turns = []
    for index, parent_index in enumerate(parents):
        parent = None if parent_index is None else turns[parent_index]
        depth = parent.depth + 1 if parent else 0
        text = texts[index] if texts else f"Turn {index}"
        turn = Turn(
            id=uuid4(),
            conversation=conversation,
            parent_id=parent and parent.id,
            sequence=index + 1,
            depth=depth,
            revision=1,
            role="assistant" if depth % 2 else "user",
            status="complete",
            stored_parts=[{"type": "text", "text": text}],
            preview=text[:120],
        )
        if parent and parent.chosen_child_id is None:
            parent.chosen_child_id = turn.id
        turns.append(turn)
    Turn.objects.bulk_create(turns)
    conversation.revision, conversation.chosen_root_id = 1, turns[0].id
    conversation.turn_count = conversation.last_sequence = len(turns)
    conversation.branch_count = sum(turn.chosen_child_id is None for turn in turns)
    conversation.save()
    return conversation, turns


def chain(length):
    return [None, *range(length - 1)]
