"""Answers each request with a new word, and ends the reply as the step says."""

from dataclasses import dataclass

from tests.fake_provider import ChatRequest, Reply
from tests.walk.setups import Setup
from tests.walk.words import words_in

ENDINGS = {
    "finishes": Reply,
    "is held open": lambda word: Reply([word], pause_after=1),
    "is held before its first word": lambda word: Reply(word, pause_after=0),
    "reaches its limit": lambda word: Reply(word, finish="length"),
    "fails part-way": lambda word: Reply(word, ending="error_event"),
    "is refused": lambda word: Reply(status=400),
    "is blocked": lambda word: Reply(word, finish="content_filter"),
}


@dataclass(eq=False)
class Exchange:
    request: ChatRequest
    reply: Reply
    word: str
    conversation: str | None = None
    """Known once its step has ended."""
    replay: object = None

    @property
    def is_held(self):
        is_over = self.reply.resumed.is_set() or self.request.closed_early.is_set()
        return self.reply.pause_after is not None and not is_over

    @property
    def written(self):
        """The word, once it has gone out. A blocked reply need not show it."""
        is_silent = self.reply.pause_after == 0 and not self.reply.resumed.is_set()
        return (
            [] if is_silent or not self.reply.text or self.reply.finish == "content_filter" else [self.word]
        )

    @property
    def sent(self):
        """But for the system prompt, and for the words that it is asked to copy."""
        messages = self.request.messages[: -1 if words_to_copy(self.request) else None]
        said = [(role, word) for role, text in messages for word in words_in(text)]
        return [(role, word) for role, word in said if not (role == "system" and word.startswith("rule"))]

    @property
    def setup(self):
        system = " ".join(text for role, text in self.request.messages if role == "system")
        return Setup([word for word in words_in(system) if word.startswith("rule")], self.request.temperature)


def words_to_copy(request):
    """A model that takes no prefill is asked to start with the last words of a reply that was cut."""
    role, text = request.messages[-1]
    return text.rpartition("\n")[2] if role == "user" and "copying its last words" in text else ""


class Provider:
    def __init__(self, fake, words):
        self.exchanges = []
        self.joins = {}
        """From the word of a continuation to the word that it carries on."""
        self._fake, self._words = fake, words
        self.plan("finishes")
        fake.respond = self._respond

    def plan(self, ending, *, continues=False, only_call=None):
        """`only_call` counts from 0. The other calls then finish."""
        self._ending, self._continues, self._only_call = ending, continues, only_call
        self._calls = 0

    def _respond(self, request):
        said = [(role, word) for role, text in request.messages for word in words_in(text)]
        continues = self._continues and said and said[-1][0] == "assistant"
        copied = words_to_copy(request)
        word = self._words.new("more" if continues or copied else "reply")
        if continues:
            self.joins[word] = said[-1][1]
        ending = ENDINGS[self._ending if self._only_call in (None, self._calls) else "finishes"]
        reply = ending(f"{copied} {word}".lstrip())
        self._calls += 1
        self.exchanges.append(Exchange(request, reply, word))
        return reply

    def held_in(self, conversation):
        return [each for each in self.exchanges if each.is_held and each.conversation == conversation]

    def close(self):
        """Fails the replies that are still held, or their replays would go on into the next walk."""
        self._fake.respond = lambda request: Reply(status=400)
        for each in self.exchanges:
            each.reply.ending = "error_event"
            each.reply.resume()
