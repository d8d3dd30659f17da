"""Continue from here, from the API to each real server and back."""

import json
import subprocess

import pytest
from asgiref.sync import async_to_sync

from conversations.actions.connections import correct_model, remember_listing
from conversations.context.carrying_on import GO_ON_FROM
from conversations.models import Connection
from conversations.providers.listing import list_models
from conversations.providers.protocol import Endpoint
from tests.fake_provider import Reply
from tests.support.replies import carry_on

# As in Ollama's own library: the last message is left open.
OPEN_TEMPLATE = """{{- range $i, $_ := .Messages }}{{ $last := eq (len (slice $.Messages $i)) 1 -}}
<|im_start|>{{ .Role }}
{{ .Content }}{{ if or (not $last) (ne .Role "assistant") }}<|im_end|>
{{ if $last }}<|im_start|>assistant
{{ end }}{{ end }}{{ end }}"""
OLD_TEMPLATE = "<|im_start|>user\n{{ .Prompt }}<|im_end|>\n<|im_start|>assistant\n{{ .Response }}<|im_end|>\n"
PROMPT, START = "What is the capital of France?", "Why, the capital of France is "


@pytest.fixture(scope="module")
def templates(ollama):
    for name, template in {"open": OPEN_TEMPLATE, "old": OLD_TEMPLATE}.items():
        (ollama.folder / "Modelfile").write_text(f'FROM plain\nTEMPLATE """{template}"""\n')
        subprocess.run(ollama.command("create", name), cwd=ollama.folder, capture_output=True, check=True)


@pytest.fixture
def real(api, ollama, llama, templates, restore_site):
    for name, kind, url in [("ollama", "ollama", ollama.url), ("llama", "compatible", f"{llama.url}/v1")]:
        connection = Connection.objects.create(name=name, kind=kind, base_url=url)
        remember_listing(connection, async_to_sync(list_models)(Endpoint(name, kind, url)))
    api.http.timeout = 300
    return api


def cut_and_continued(api, model):
    conversation = api.create(model=model, max_tokens=8)
    [prompt] = api.send(conversation, None, PROMPT, reply=False)
    [reply] = api.send(conversation, prompt, f"{START}Lyon.", role="assistant")
    rest = carry_on(api, reply, at=len(START))
    assert rest["status"] == "complete", rest["error"]
    return rest, api.request_of(rest)["messages"]


@pytest.mark.parametrize("model", ["llama/able", "ollama/open:latest", "ollama/old:latest"])
def test_the_model_finishes_the_sentence(real, ollama, llama, model):
    rest, messages = cut_and_continued(real, model)
    assert messages[-1] == {"role": "assistant", "content": START.rstrip()}
    assert rest["text"].startswith("Paris")
    server = llama if model.startswith("llama") else ollama
    body = {"model": model.partition("/")[2], "messages": messages, "options": {}}
    assert server.count(body) == rest["usage"]["input_tokens"]


def test_a_template_that_closes_every_message_is_asked_in_words(real):
    _, messages = cut_and_continued(real, "ollama/plain:latest")
    assert messages[-1]["content"].startswith(GO_ON_FROM)


def test_the_start_that_llama_cpp_repeats_is_dropped(real, llama, fake):
    """This build repeats it only in an answer that is not streamed, so the fake passes one on."""
    messages = [{"role": "user", "content": PROMPT}, {"role": "assistant", "content": START.rstrip()}]
    answer = llama.ask("/v1/chat/completions", messages=messages, max_tokens=8)
    assert answer["choices"][0]["message"]["content"].startswith(f"{START}Paris")
    gateway = Connection(name="gateway", kind="compatible", base_url=fake.openai_url)
    gateway.set_key(fake.key)
    gateway.save()
    correct_model(gateway, "able", {"prefill": True})
    fake.script(Reply(body=json.dumps(answer)))
    assert cut_and_continued(real, "gateway/able")[0]["text"].startswith("Paris")
