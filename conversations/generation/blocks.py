"""What to tell a person whose reply a provider blocked. The turn keeps the provider's code apart."""

from conversations.core.events import Finished

_CAUSES = {
    "refusal": "the model declined to answer",
    "recitation": "it repeated published material too closely",
    "spii": "it may hold sensitive personal details",
    "blocklist": "of a term that it forbids",
    "language": "it does not support the language",
}


def block_in_words(finished: Finished) -> str:
    cause = _CAUSES.get(finished.provider_reason.lower())
    sentence = f"The provider blocked this reply {f'because {cause}' if cause else 'under its content rules'}"
    return f"{sentence}: “{finished.explanation}”." if finished.explanation else f"{sentence}."
