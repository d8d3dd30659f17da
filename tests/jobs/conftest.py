import pytest


@pytest.fixture(autouse=True)
def no_job_fails(caplog):
    """A job that fails is only logged, and tried again."""
    yield
    assert [record.exc_info for record in caplog.get_records("call") if record.exc_info] == []
