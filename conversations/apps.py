from django.apps import AppConfig
from django.db.models.signals import post_migrate, pre_migrate

from conversations.core.nesting import make_room_for_stored_json


class ConversationsConfig(AppConfig):
    name = "conversations"
    verbose_name = "Coppice"

    def ready(self) -> None:
        from conversations.models import migrating, triggers

        pre_migrate.connect(migrating.claim_install, sender=self)
        make_room_for_stored_json()
        pre_migrate.connect(migrating.copy_before_migrating, sender=self)
        pre_migrate.connect(migrating.use_write_ahead_log, sender=self)
        post_migrate.connect(migrating.create_rate_limit_table, sender=self)
        post_migrate.connect(triggers.install_triggers, sender=self)
