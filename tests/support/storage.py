"""Where a test's servers keep their data. Migrating takes seconds, so each gets a copy of one database."""

import shutil
from contextlib import ExitStack

from django.db import connection

from tests.support import services


class OnSqlite(ExitStack):
    def empty(self):
        return {}

    def keep_a_template(self, folder):
        """Of this process's own database, which nobody has used yet."""
        connection.close()
        self._template = shutil.copy(connection.settings_dict["NAME"], folder)

    def migrated(self, data_dir):
        data_dir.mkdir(mode=0o700, exist_ok=True)
        shutil.copy(self._template, data_dir)
        return {}


class OnServices(ExitStack):
    def __init__(self):
        super().__init__()
        self.postgres = self.enter_context(services.Postgres())
        self._redis = self.enter_context(services.Redis())

    def empty(self):
        return self._variables(self.postgres.new_database())

    def keep_a_template(self, folder):
        connection.close()
        self._template = self.postgres.new_database(connection.settings_dict["NAME"]).rpartition("/")[2]

    def migrated(self, data_dir):
        return self._variables(self.postgres.new_database(self._template))

    def _variables(self, database_url):
        return {"DATABASE_URL": database_url, "REDIS_URL": self._redis.url}
