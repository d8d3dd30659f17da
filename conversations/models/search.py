from django.db import models

from conversations.models.turns import Turn


class SearchEntry(models.Model):
    """A finished turn's search terms. FTS5 needs a stable integer key, which a turn lacks."""

    turn = models.OneToOneField(Turn, models.DO_NOTHING, related_name="search_entry")
    # A term for the owner, then the turn's terms as `search.terms.spell_out` gives them.
    text = models.TextField()

    def __str__(self) -> str:
        return f"Search entry {self.pk}"
