"""Finding the built-in model's files, and downloading them if need be. Only the child imports this."""

import io
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from huggingface_hub import snapshot_download
from huggingface_hub.errors import HfHubHTTPError, HFValidationError, LocalEntryNotFoundError
from tqdm.asyncio import tqdm_asyncio

from conversations.core.errors import FailureKind, ProviderError
from conversations.outside.httpx2_client import use_for_hugging_face
from conversations.providers.error_text import brief, causes_of

# Repos often hold the same weights in several formats.
NEEDED_FILES = [
    "config.json",
    "generation_config.json",
    "tokenizer.json",
    "tokenizer_config.json",
    "special_tokens_map.json",
    "chat_template.*",
    "model*.safetensors",
    "model.safetensors.index.json",
]
ADVICE = "An admin can choose another built-in model in Settings."

OnProgress = Callable[[int, int], None]
"""Takes the bytes downloaded, and the bytes in all."""


def model_folder(source: str, on_progress: OnProgress) -> Path:
    folder = Path(source) if Path(source).is_absolute() else _from_hub(source, on_progress)
    if not folder.is_dir():
        raise _unknown(f"The built-in model's folder {source} does not exist.")
    if not _holds_a_model(folder):
        raise _unknown(
            f"The built-in model needs config.json and .safetensors weights, which {source} lacks."
        )
    return folder


def _holds_a_model(folder: Path) -> bool:
    return (folder / "config.json").is_file() and any(folder.glob("*.safetensors"))


def _from_hub(repo_id: str, on_progress: OnProgress) -> Path:
    try:
        return _cached(repo_id) or _download(repo_id, on_progress)
    except HFValidationError:
        raise _unknown(f"“{repo_id}” is neither a Hugging Face repo id nor a folder's full path.") from None
    except Exception as error:
        raise _download_failure(repo_id, error) from error


def _cached(repo_id: str) -> Path | None:
    with suppress(LocalEntryNotFoundError):
        folder = Path(snapshot_download(repo_id, allow_patterns=NEEDED_FILES, local_files_only=True))
        if _holds_a_model(folder):
            return folder
    return None


def _download(repo_id: str, on_progress: OnProgress) -> Path:
    use_for_hugging_face()
    # The progress bar's own total grows as each file begins, so a fraction of it would run backwards.
    files = snapshot_download(repo_id, allow_patterns=NEEDED_FILES, dry_run=True)
    total = sum(file.file_size or 0 for file in files if file.will_download)
    furthest = 0

    class Progress(tqdm_asyncio):  # type: ignore[type-arg]  # generic only in its stubs
        def __init__(self, *args: Any, **options: Any) -> None:
            options.update(file=io.StringIO(), disable=False, mininterval=0.2, miniters=1)
            super().__init__(*args, **options)

        def display(self, msg: str | None = None, pos: int | None = None) -> None:
            nonlocal furthest
            # One bar counts files. Two count bytes: those received, and those written.
            if self.unit == "B":
                furthest = max(furthest, int(self.n))
                on_progress(min(furthest, total), total)

    return Path(snapshot_download(repo_id, allow_patterns=NEEDED_FILES, tqdm_class=Progress))


def _download_failure(repo_id: str, error: Exception) -> ProviderError:
    for cause in causes_of(error):
        if isinstance(cause, HfHubHTTPError) and cause.response.status_code in (401, 403, 404):
            return _unknown(f"Hugging Face has no model named {repo_id}, or wants an HF_TOKEN for it.")
    if isinstance(error, OSError) and error.strerror and not isinstance(error, ConnectionError):
        return ProviderError(
            FailureKind.INTERNAL,
            f"The built-in model could not be saved: {brief(error.strerror)}. "
            "An admin can make room for it, or set HF_HOME to another folder.",
        )
    return ProviderError(
        FailureKind.UNREACHABLE,
        f"The built-in model {repo_id} could not be downloaded from Hugging Face. "
        "Check the server's internet connection and try again, or use a model from a folder.",
    )


def _unknown(cause: str) -> ProviderError:
    return ProviderError(FailureKind.UNKNOWN_MODEL, f"{cause} {ADVICE}")
