import json

import pytest
from django.db import OperationalError, connection
from django.test import RequestFactory

from conversations.serving.middleware import OutageMiddleware

FILLING = {
    "sqlite": [
        "CREATE TEMPORARY TABLE ballast (filler BLOB)",
        "PRAGMA temp.max_page_count = 2",
        "INSERT INTO ballast VALUES (zeroblob(100000))",
    ],
    # PostgreSQL words its errors in the language of its host.
    "postgresql": ["DO $$ BEGIN RAISE disk_full USING MESSAGE = 'kein Speicherplatz'; END $$"],
}


def explanation_of(statements):
    with pytest.raises(OperationalError) as raised, connection.cursor() as cursor:
        list(map(cursor.execute, statements))
    request = RequestFactory().get("/api/v1/conversations")
    response = OutageMiddleware(lambda _: None).process_exception(request, raised.value)
    assert response.status_code == 503
    return json.loads(response.content)["detail"]


def test_a_full_disk_is_told_from_other_outages_whatever_the_errors_words(database):
    assert "disk is full" in explanation_of(FILLING[connection.vendor])
    other = {
        "sqlite": 'SELECT * FROM "disk is full"',
        "postgresql": "DO $$ BEGIN RAISE admin_shutdown USING MESSAGE = 'disk is full'; END $$",
    }
    assert "cannot be reached" in explanation_of([other[connection.vendor]])
