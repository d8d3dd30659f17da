"""The frozen releases: a folder of `fixtures/` for each, as `freezing/` wrote it."""

import gzip
import json
import re
from functools import cached_property
from pathlib import Path
from zipfile import ZipFile


class Release:
    def __init__(self, folder):
        self.folder, self.version = folder, folder.name

    @cached_property
    def facts(self):
        """What its people would know or hold: passwords, tokens, links and ids."""
        return self.load("facts.json")

    @cached_property
    def answers(self):
        """What the release itself showed of its data."""
        return self.load("answers.json.gz")

    def read(self, name):
        data = (self.folder / name).read_bytes()
        return (gzip.decompress(data) if name.endswith(".gz") else data).decode()

    def load(self, name):
        return json.loads(self.read(name))

    def page(self, name):
        with ZipFile(self.folder / "docs.zip") as docs:
            return docs.read(name).decode()

    def find(self, page, pattern):
        """Fails on nothing, since a test of nothing would pass."""
        found = re.findall(pattern, self.page(page), re.MULTILINE)
        assert found, f"{page} has no {pattern}"
        return found

    def examples(self, page, language):
        return self.find(page, rf"(?s)^```{language}\n(.*?)^```")


RELEASES = [Release(folder) for folder in sorted(Path(__file__).with_name("fixtures").glob("[0-9]*"))]
