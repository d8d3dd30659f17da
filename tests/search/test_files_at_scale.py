"""A search of files does work in proportion to its person, whatever others have attached."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from conversations.models import Attachment, StoredFile
from conversations.models.search import FilePassage
from conversations.search import files
from conversations.search.terms import spell_out
from tests.search.test_files import FILLER, attach, marks
from tests.support.jobs import finish_jobs
from tests.support.trees import store_tree


@pytest.fixture
def add_files_of_a_stranger(stranger):
    """Ten to a conversation. PostgreSQL plans by the tables' shape, so it must be a real site's."""
    turn = attach(stranger, "the annual report of a stranger")
    model = StoredFile.objects.filter(attachments__turn=turn).values().get()
    hashes = []

    def add(count):
        new = [f"{turn.id.hex}{number:032}" for number in range(len(hashes), len(hashes) + count)]
        hashes.extend(new)
        StoredFile.objects.bulk_create(StoredFile(**model | {"sha256": each}) for each in new)
        holders = [store_tree(stranger, [None])[1][0] for _ in range(count // 10)]
        Attachment.objects.bulk_create(
            Attachment(turn=holders[number // 10], file_id=each) for number, each in enumerate(new)
        )
        text = spell_out(model["text"])
        FilePassage.objects.bulk_create(FilePassage(sha256=each, number=0, text=text) for each in new)

    yield add
    Attachment.objects.filter(file__in=hashes).delete()
    for table in (FilePassage, StoredFile):
        table.objects.filter(sha256__in=hashes).delete()


def rows_read(plan):
    rows = plan["Actual Rows"] + plan.get("Rows Removed by Filter", 0)
    return rows * plan["Actual Loops"] + sum(map(rows_read, plan.get("Plans", [])))


def work_of(search):
    """SQLite's steps, or the rows that PostgreSQL's plans pass."""
    if connection.vendor == "sqlite":
        steps = []
        connection.connection.set_progress_handler(lambda: steps.append(1), 1)
        try:
            search()
        finally:
            connection.connection.set_progress_handler(None, 1)
        return len(steps)
    with connection.cursor() as cursor:
        cursor.execute("ANALYZE")
        with CaptureQueriesContext(connection) as queries:
            search()
        asked = [each["sql"] for each in queries if "conversations_filepassage" in each["sql"]]
        plans = (cursor.execute(f"EXPLAIN (ANALYZE, FORMAT JSON) {sql}").fetchone() for sql in asked)
        return sum(rows_read(plan[0][0]["Plan"]) for plan in plans)


@pytest.mark.parametrize("has_a_file", [False, True])
def test_the_work_does_not_grow_with_other_peoples_files(user, add_files_of_a_stranger, has_a_file):
    if has_a_file:
        attach(user, "the annual report is late")
    finish_jobs()

    def search():
        for query in ("the report", "re", "annual-report"):
            assert len(marks(user, query)) == has_a_file

    add_files_of_a_stranger(1000)
    before = work_of(search)
    add_files_of_a_stranger(2000)
    assert work_of(search) < before + 500


@pytest.mark.parametrize("matches_a_reading", [1e-6, 1e9], ids=["reading", "index"])
def test_reading_and_the_index_find_the_same(user, stranger, monkeypatch, matches_a_reading):
    monkeypatch.setattr(files, "_MATCHES_A_READING", matches_a_reading)
    attach(user, f"Ferry to Óbidos {FILLER * 2} leaves at nine")
    attach(stranger, "The ferry leaves at ten")
    finish_jobs()
    for query in ("ferry", "obid", "ferry nine", '"leaves at"', "ferry n"):
        assert len(marks(user, query)) == 1, query
    for query in ("erry", "ferry ten", "ferr nine", '"at leaves"'):
        assert marks(user, query) == [], query
    assert marks(user, "nine") == [["nine"]]
