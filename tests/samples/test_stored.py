"""The same samples, through the database and on to a model."""

from conversations.actions.imports.files import import_files
from conversations.core.parts import text_of
from conversations.formats.chats.reading import Input
from conversations.models import Turn
from tests.samples.test_samples import FOLDER, counts_of, each_sample, paths_of, pytestmark, read_sample
from tests.support.trees import leaves_of

__all__ = ["pytestmark"]
MODELS = ["openai/model-a", "anthropic/model-b", "gemini/model-a"]


@each_sample
def test_it_is_stored_as_read_only_once_and_goes_on(api, user, facts):
    chats = read_sample(facts).chats
    inputs = [Input(path.relative_to(FOLDER).as_posix(), path) for path in paths_of(facts)]
    report = import_files(user, inputs)
    turns = Turn.objects.filter(conversation__owner=user)
    assert (len(report.new), leaves_of(turns).count()) == (len(chats), counts_of(chats)["leaves"])
    assert sorted(turn.text for turn in turns) == sorted(
        text_of(turn.parts) for c in chats for turn in c.turns
    )
    assert import_files(user, inputs).turns == 0
    leaf = turns.order_by("-depth", "sequence")[0]
    added = api.send(str(leaf.conversation_id), {"id": str(leaf.id)}, "Go on", models=MODELS)
    assert {turn["status"] for turn in added} == {"complete"}
