from conversations.core.parts import Reasoning, Text, ToolCall, ToolResult, files_of
from tests.formats.chats.exports import NOON
from tests.formats.chats.support import PNG, outline, read, read_files


def texts(*runs):
    return [{"type": "text", "text": run} for run in runs]


def step(content, **fields):
    return {"type": "contentBlock", "stepIdentifier": f"{NOON}000-0.5", "content": content, **fields}


def prompt(text, *more):
    return {"versions": [{"type": "singleStep", "role": "user", "content": [*texts(text), *more]}]}


def reply(*versions, chosen=0):
    steps = ([step(texts(each))] if isinstance(each, str) else each for each in versions)
    return {"currentlySelected": chosen, "versions": [{"role": "assistant", "steps": each} for each in steps]}


def lmstudio(*messages, **fields):
    return {"name": "Trees", "createdAt": NOON * 1000, "messages": messages, **fields}


def test_the_chat_goes_on_below_the_chosen_version_and_ids_outlast_a_deleted_one():
    before = read(lmstudio(prompt("Tree?"), reply("Oak.", "Ash.", "Ash.", chosen=1), prompt("Why?"))).chat
    assert outline(before) == ["Tree?", " Oak.", " Ash.", "  Why?*", " Ash."]
    after = read(lmstudio(prompt("Tree?"), reply("Ash."), prompt("Why?"), name="Renamed")).chat
    assert after.id == before.id
    assert {turn.id for turn in after.turns} < {turn.id for turn in before.turns}


def test_steps_settings_and_a_file_from_the_folder():
    steps = [
        step(texts("Hm."), style={"type": "thinking"}),
        step([{"type": "toolCallRequest", "callId": 7, "name": "ls", "parameters": {}}]),
        {"type": "toolStatus", "statusState": {"status": {"type": "toolCallSucceeded"}}},
        step([{"type": "toolCallResult", "callId": 7, "content": '[{"type":"text","text":"a.txt"}]'}]),
        step(texts("On", "e."), genInfo={"identifier": "qwen", "stats": {"stopReason": "userStopped"}}),
    ]
    settings = {"systemPrompt": "Be brief.", "temperature": 0.5, "maxPredictedTokens": {"value": 9}}
    fields = [{"key": f"llm.prediction.{key}", "value": value} for key, value in settings.items()]
    asked = prompt("See", {"type": "file", "fileIdentifier": "17 - 3.png"})
    content = lmstudio(asked, reply(steps), perChatPredictionConfig={"fields": fields})
    chat = read_files({"lm/conversations/1.conversation.json": content, "lm/user-files/17 - 3.png": PNG}).chat
    assert (chat.system_prompt, chat.options.temperature, chat.options.max_tokens) == ("Be brief.", 0.5, None)
    question, answer = chat.turns
    assert [file.size for file in files_of(question.parts)] == [len(PNG)]
    assert (answer.model, answer.status, answer.created_at.timestamp()) == ("qwen", "stopped", NOON)
    assert answer.parts == [
        Reasoning(text="Hm."),
        ToolCall(id="7", name="ls", arguments="{}"),
        ToolResult(call_id="7", text="a.txt"),
        Text(text="One."),
    ]
