import subprocess

from django.conf import settings
from django.db import connection

from tests.support.jobs import finish_jobs


def places_holding(*words):
    """Every table, and every byte in the data folder, which has SQLite's file and log."""
    finish_jobs()
    with connection.cursor() as cursor:
        contents = {
            table: repr(cursor.execute(f'SELECT * FROM "{table}"').fetchall()).lower()
            for table in connection.introspection.table_names()
        }
    tables = [table for table, text in contents.items() if any(word.lower() in text for word in words)]
    # In another process: closing SQLite's file in this one would drop its locks.
    search = ["grep", "-rilF", *(f"-e{word}" for word in words), settings.DATA_DIR]
    return tables + subprocess.run(search, capture_output=True, text=True).stdout.splitlines()
