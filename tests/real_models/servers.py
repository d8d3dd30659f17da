"""Ollama and llama.cpp on loopback, each with the same small model."""

import os
import shutil
import subprocess
from pathlib import Path

import httpx
from huggingface_hub import snapshot_download

from conversations.providers.builtin.files import NEEDED_FILES
from conversations.providers.kinds import STARTER_MODEL
from tests.support.clients import http_client
from tests.support.services import Service

PROGRAMS = Path(os.environ.get("TEST_REAL_MODELS", ""))
LLAMA_WINDOW = 2048
_HERE = Path(__file__).parent


class _ModelServer(Service):
    ready_at: str

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}"

    def ask(self, path, **body):
        with http_client(self.url) as client:
            answer = client.post(path, json=body) if body else client.get(path)
        return answer.raise_for_status().json()

    def answers(self):
        try:
            self.ask(self.ready_at)
        except httpx.HTTPError:
            return False
        return True


class Ollama(_ModelServer):
    """Its models are `plain`, and `able`, whose template takes tools and thinking."""

    ready_at = "/api/version"

    def command(self, *arguments):
        folders = [f"HOME={self.folder}", f"OLLAMA_MODELS={self.folder / 'models'}"]
        variables = [f"OLLAMA_HOST=127.0.0.1:{self.port}", "OLLAMA_NO_CLOUD=1", *folders]
        return ["env", *variables, PROGRAMS / "ollama/bin/ollama", *(arguments or ["serve"])]

    def __enter__(self):
        super().__enter__()
        try:
            source = self.folder / "source"
            shutil.copytree(snapshot_download(STARTER_MODEL, allow_patterns=NEEDED_FILES), source)
            for name in ("plain", "able"):
                shutil.copy(_HERE / f"{name}.Modelfile", source / "Modelfile")
                made = subprocess.run(
                    self.command("create", name), cwd=source, capture_output=True, text=True
                )
                assert made.returncode == 0, made.stderr[-2000:]
        except BaseException:
            self.__exit__()
            raise
        return self

    @property
    def gguf(self):
        """The weights as it converted them."""
        blobs = (self.folder / "models/blobs").iterdir()
        return next(blob for blob in blobs if _start_of(blob) == b"GGUF")

    def count(self, body):
        """The tokens of a request, by a model that is loaded with room for all of them."""
        options = body["options"] | {"num_ctx": 8192, "num_predict": 1}
        return self.ask("/api/chat", **body | {"options": options, "stream": False})["prompt_eval_count"]


class LlamaCpp(_ModelServer):
    """Its one model is `able`."""

    ready_at = "/health"

    def __init__(self, gguf):
        self._gguf = gguf

    def command(self):
        model = ["--model", self._gguf, "--alias", "able", "--ctx-size", str(LLAMA_WINDOW), "--parallel", "1"]
        template = ["--jinja", "--chat-template-file", _HERE / "able.jinja"]
        sampling = ["--temp", "0", "--predict", "60", "--threads", "1"]
        address = ["--host", "127.0.0.1", "--port", str(self.port), "--offline"]
        return [PROGRAMS / "llama.cpp/bin/llama-server", *model, *template, *sampling, *address]

    def count(self, body):
        """The tokens of a request in OpenAI's dialect, by its template and tokenizer alone."""
        prompt = self.ask("/apply-template", **body)["prompt"]
        return len(self.ask("/tokenize", content=prompt, add_special=True)["tokens"])


def _start_of(path):
    with path.open("rb") as file:
        return file.read(4)
