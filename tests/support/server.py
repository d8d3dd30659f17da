"""Real `manage.py` processes."""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.support.api import Api
from tests.support.environment import PROJECT_DIR
from tests.support.waiting import eventually

AS_SHIPPED = [sys.executable, str(PROJECT_DIR / "manage.py")]
MANAGE = [sys.executable, str(Path(__file__).with_name("quick_manage.py"))]
PASSWORD = "a-long-test-password"


def manage(environment, *arguments, stdin="", program=MANAGE):
    return subprocess.run(
        [*program, *arguments], env=environment, input=stdin, capture_output=True, text=True, timeout=120
    )


class Server:
    def __init__(self, environment, port=0, program=MANAGE):
        self.environment, self.program = dict(environment), program
        self.port = port

    def __enter__(self):
        self._folder = tempfile.TemporaryDirectory()
        self._log = Path(self._folder.name) / "log"
        with self._log.open("w") as log:
            command = [*self.program, "serve", "--port", str(self.port)]
            self.process = subprocess.Popen(command, env=self.environment, stdout=log, stderr=log)
        self.url = self.printed(r"running at (\S+)/")
        self.port = self.port or int(self.url.rpartition(":")[2])
        return self

    def __exit__(self, *_):
        self.process.terminate()
        try:
            self.process.wait(90)
        finally:
            self.process.kill()
            self.log = self.output
            self._folder.cleanup()
            print(self.log)

    @property
    def output(self):
        return self._log.read_text()

    def printed(self, pattern):
        def found():
            assert self.process.poll() is None, self._log.read_text()
            return re.search(pattern, self._log.read_text())

        return eventually(found, 90)[1]

    def add_user(self, name="owner"):
        """Returns an API client for a new account, made with the real commands."""
        self.run("createuser", name, "--password-stdin", stdin=PASSWORD)
        return self.api_for(name)

    def api_for(self, name):
        return Api(self.url, self.run("token", name).strip())

    def run(self, *arguments, stdin=""):
        ran = manage(self.environment, *arguments, stdin=stdin, program=self.program)
        assert ran.returncode == 0, ran.stderr
        return ran.stdout
