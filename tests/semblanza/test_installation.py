import pytest
from django.db import connection

from labeling import signals

STATISTICS = {
    "sqlite": "SELECT 1 FROM sqlite_stat1 WHERE tbl = 'labeling_biography'",
    "postgresql": "SELECT 1 FROM pg_class WHERE relname = 'labeling_biography' AND reltuples = 1",
}


@pytest.mark.django_db(transaction=True)
def test_database_has_statistics_as_soon_as_a_corpus_has_come_in(project, add_biography):
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            cursor.execute("TRUNCATE labeling_biography CASCADE")  # Forgets how large other tests made it.
        add_biography()
        signals.announce(signals.corpus_changed, project)
        cursor.execute(STATISTICS[connection.vendor])
        assert cursor.fetchall()
