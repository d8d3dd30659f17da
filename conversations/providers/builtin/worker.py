"""The built-in model's process: commands come on standard input, and reports go to standard output."""

import json
import os
import re
import signal
import sys
import threading
from typing import Any

from conversations.core.errors import FailureKind, ProviderError
from conversations.providers.builtin.files import ADVICE, model_folder
from conversations.providers.builtin.template import template_for
from conversations.providers.error_text import brief

# A small model rambles when it samples freely, and repeats itself when it doesn't sample at all.
# The penalty is mild because it also falls on the end-of-turn token, which is in every prompt.
SAMPLING = {"temperature": 0.3, "top_p": 0.9, "repetition_penalty": 1.05, "max_tokens": 1024}
ADJUSTABLE = {"temperature", "top_p", "max_tokens", "presence_penalty", "frequency_penalty"}


class Worker:
    def __init__(self) -> None:
        # mistralrs logs to standard output, so the reports move to a descriptor of their own.
        self._reports = os.fdopen(os.dup(sys.stdout.fileno()), "w")
        os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
        self._reports_lock = threading.Lock()
        self._wanted: set[int] = set()
        self._runner: Any = None
        self._runner_lock = threading.Lock()

    def serve(self, source: str) -> None:
        """Returns when standard input closes, as it does however the server ends."""
        threading.Thread(target=self._prepare, args=[source], daemon=True).start()
        for line in sys.stdin:
            command = json.loads(line)
            if "stop" in command:
                self._wanted.discard(command["stop"])
            else:
                # mistralrs releases the GIL while it waits for a token, and batches what runs at once.
                self._wanted.add(command["start"])
                threading.Thread(target=self._answer, args=[command], daemon=True).start()

    def _prepare(self, source: str) -> None:
        try:
            self._load(source)
        except ProviderError as error:
            self._report(failure=error.kind, message=str(error))
        except BaseException as error:  # A Rust panic is not an Exception.
            message = f"The built-in model {source} could not be loaded: “{brief(str(error))}”. {ADVICE}"
            self._report(failure=FailureKind.INTERNAL, message=message)
        else:
            self._report(ready=True)

    def _load(self, source: str) -> None:
        try:
            from mistralrs import ModelDType, Runner, Which
        except ImportError:
            raise ProviderError(
                FailureKind.INTERNAL,
                "The built-in model needs the mistralrs package, which is missing or cannot run on this "
                "machine. An admin can install it, or add a connection in Settings.",
            ) from None
        folder = model_folder(source, self._report_download)
        self._report(preparing="Loading…")
        os.environ["HF_HUB_OFFLINE"] = "1"  # mistralrs has a Hub client of its own.
        model: Any = Which.Plain(model_id=str(folder), dtype=ModelDType.F32)
        with template_for(source, folder) as template:
            self._runner = Runner(model, token_source="none", jinja_explicit=template)

    def _report_download(self, done: int, total: int) -> None:
        label = f"Downloading the built-in model ({total / 1e6:,.0f} MB)…"
        self._report(preparing=label, fraction=done / total if total else None)

    def _answer(self, command: dict[str, Any]) -> None:
        try:
            self._generate(command["start"], command["messages"], command["settings"])
        except BaseException as error:
            failure = _generation_failure(str(error))
            self._report(id=command["start"], failure=failure.kind, message=str(failure))

    def _generate(self, number: int, messages: list[dict[str, str]], settings: dict[str, Any]) -> None:
        from mistralrs import ChatCompletionRequest

        sampling: dict[str, Any] = SAMPLING | {name: settings[name] for name in ADJUSTABLE & settings.keys()}
        if is_prefilled := messages[-1]["role"] == "assistant":
            # It trims the first token, whose white space then shows only here.
            sampling |= {"logprobs": True, "top_logprobs": 1}
        request = ChatCompletionRequest(messages=messages, model="default", stream=True, **sampling)
        with self._runner_lock:  # It takes one caller at a time, though their iterators run side by side.
            chunks = self._runner.send_chat_completion_request(request)
        for index, chunk in enumerate(chunks):
            if number not in self._wanted:
                return  # Dropping the iterator ends the generation.
            choice = chunk.choices[0]
            content = choice.delta.content or ""
            if is_prefilled and not index and choice.logprobs:
                token = choice.logprobs.token
                content = token.removesuffix(token.lstrip()) + content.lstrip()
            for part_type, text in (("reasoning", choice.delta.reasoning_content), ("text", content)):
                if text:
                    self._report(id=number, type=part_type, text=text)
            if choice.finish_reason in ("stop", "length"):
                usage = {
                    "input_tokens": chunk.usage.prompt_tokens,
                    "output_tokens": chunk.usage.completion_tokens,
                }
                self._report(id=number, finish=choice.finish_reason, usage=usage)
                return
        raise RuntimeError("its output ended early")

    def _report(self, **report: object) -> None:
        with self._reports_lock:
            print(json.dumps(report), file=self._reports, flush=True)


def _generation_failure(said: str) -> ProviderError:
    if limit := re.search(r"sequence length is greater than (\d+)", said):
        return ProviderError(
            FailureKind.CONTEXT_TOO_LONG,
            f"This branch is too long for the built-in model, which reads {int(limit[1]):,} tokens at most. "
            "Fork from an earlier turn, or choose another model.",
        )
    return ProviderError(
        FailureKind.INTERNAL,
        f"The built-in model failed: “{brief(said)}”. Try again, or choose another model.",
    )


if __name__ == "__main__":
    # Ctrl-C reaches the whole process group, and the server decides when its replies end.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        Worker().serve(sys.argv[1])
    finally:
        os._exit(0)  # A normal exit would wait for the download's threads.
