"""`coppice chat`, on a pseudo-terminal."""

import os
import pty
import re
import select
import signal
import subprocess

from conversations.models import Turn
from tests.support.server import MANAGE
from tests.support.waiting import eventually

_OWN_STYLES = re.compile(r"\x1b\[[02]m|\x1b\[\?2004[hl]|\r")


class Terminal:
    def __init__(self, *arguments):
        self._master, slave = pty.openpty()
        self.process = subprocess.Popen(
            [*MANAGE, "chat", *arguments],
            stdin=slave,
            stdout=slave,
            stderr=slave,
            env=os.environ | {"TERM": "xterm"},
            # A shell that runs the tests in the background has them ignore Ctrl+C, which a child inherits.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )
        os.close(slave)
        self._bytes, self._seen = b"", 0

    @property
    def shown(self):
        """Without the codes that the chat itself sends."""
        try:
            while select.select([self._master], [], [], 0)[0] and (more := os.read(self._master, 65536)):
                self._bytes += more
        except OSError:
            pass  # Linux reports the other end's closing as an error.
        return _OWN_STYLES.sub("", self._bytes.decode(errors="replace"))

    def expect(self, text):
        """Returns what was shown between the last thing expected and this."""
        eventually(lambda: text in self.shown[self._seen :], 90)
        before = self.shown[self._seen :].partition(text)[0]
        self._seen += len(before) + len(text)
        return before

    def press(self, keys):
        os.write(self._master, keys.encode())

    def answer(self, prompt, line):
        self.expect(prompt)
        self.press(f"{line}\n")

    def close(self):
        print(self.shown)
        self.process.kill()
        self.process.wait()
        os.close(self._master)


def replies_of(user):
    replies = Turn.objects.filter(conversation__owner=user, role="assistant").order_by("created_at")
    return [(reply.status, reply.text) for reply in replies]
