"""Everything that is stored about one user, but for secrets and reviewers' own notes."""

import json
from typing import IO, Any
from zipfile import ZIP_DEFLATED, ZipFile

from django.core.serializers.json import DjangoJSONEncoder

from conversations.formats.chats.other_files import TRASH_FILE
from conversations.models import User
from conversations.presenters.exports import write_native
from conversations.queries.files import StoredFiles
from conversations.queries.oversight import accesses_to
from conversations.queries.snapshots import snapshots_of, snapshots_with_trash
from conversations.stored.registry import TABLES


def write_account(user: User, out: IO[bytes]) -> None:
    profile = ("username", "first_name", "last_name", "email", "date_joined")
    account = {
        **{name: getattr(user, name) for name in profile},
        "groups": list(user.groups.values_list("name", flat=True)),
        "reviews": list(accesses_to(user).values("created_at", "action", "conversation_id")),
    }
    for table in TABLES:
        if section := table.section:
            own = table.rows_with(table.owner or f"{table.conversation}__owner", [user.pk]).order_by("pk")
            account[section.name] = list(own.filter(section.only).values(*section.columns))
    with ZipFile(out, "w", ZIP_DEFLATED) as archive:
        archive.writestr(
            "account.json", json.dumps(account, cls=DjangoJSONEncoder, ensure_ascii=False, indent=2)
        )
        member: Any
        for name, chats in [("conversations.json", snapshots_of), (TRASH_FILE, snapshots_with_trash)]:
            with archive.open(name, "w", force_zip64=True) as member:
                write_native(chats(user), StoredFiles(), member)
