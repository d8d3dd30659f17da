"""Everything that is stored. Erasure, redaction, review's search, an account's export and backup read this.

Rows are erased in this order, so a table comes before any that it names.
"""

from django.apps import apps
from django.db.models import Model, Q

from conversations import models
from conversations.models.connections import FavouriteModel, OwnKey
from conversations.models.search import FilePassage
from conversations.stored.site_tables import OF_THE_SITE
from conversations.stored.table import Section, Table, Travels

_COPIED = Travels.EXPORT | Travels.SPLIT

TURNS = Table(
    models.Turn,
    turn="pk",
    conversation="conversation",
    words=(
        "stored_parts",
        "quote",
        "notices",
        "error",
        "provider_finish_reason",
        "client_tools",
        "instruction",
        "reworked_text",
    ),
    other_text=(
        # The preview is made again whenever the parts change.
        *("preview", "role", "status", "rating", "redaction", "model", "approvals", "stored_cycles"),
        *("finish_reason", "error_kind", "lease_owner"),
    ),
    label="turn",
    travels=_COPIED | Travels.SHARE,
)
FILES = Table(
    models.StoredFile,
    conversation="attachments__turn__conversation",
    owner="uploads__user",
    is_shared=True,
    words=("text", "later_texts"),
    other_text=("sha256", "content"),
    label="file",
    travels=_COPIED | Travels.SHARE,
)
SETUP_CHANGES = Table(
    models.SetupChange,
    conversation="conversation",
    words=("system_prompt",),
    other_text=("stored_values",),
    label="branch’s system prompt",
    travels=_COPIED,
)


def _of_a_turn(model: type[Model], turn: str, **rest: object) -> Table:
    return Table(model, turn=turn, conversation=f"{turn}__conversation", **rest)  # type: ignore[arg-type]


_OF_TURNS = (
    _of_a_turn(models.RequestRecord.facts.through, "requestrecord__reply"),
    _of_a_turn(models.RequestRecord.tools.through, "requestrecord__reply"),
    _of_a_turn(models.RequestRecord, "reply", other_text=("selection", "stored_options", "output_limits")),
    _of_a_turn(
        models.Summary,
        "last_turn",
        words=("text",),
        other_text=("left_out",),
        label="summary",
        is_dropped_on_a_hit=True,
        travels=_COPIED,
    ),
    _of_a_turn(models.Source, "note"),
    _of_a_turn(models.BranchLabel, "turn", words=("name",), label="branch’s name", travels=Travels.EXPORT),
    _of_a_turn(
        models.Replay,
        "tip",
        words=("error",),
        other_text=("remaining", "model", "own_setup_fields", "status"),
        label="replay’s error",
    ),
    _of_a_turn(
        models.FlagNote, "flag__turn", words=("text",), other_text=("author_name",), label="reviewer’s note"
    ),
    _of_a_turn(
        models.Flag,
        "turn",
        words=("reason",),
        other_text=("source", "status"),
        label="flag",
        travels=Travels.EXPORT,
        section=Section(
            "reports",
            ("conversation_id", "turn_id", "reason", "status", "created_at"),
            only=Q(source=models.Flag.Source.REPORT),
        ),
    ),
    _of_a_turn(models.Cell, "reply", other_text=("turn_ids",)),
    _of_a_turn(models.Attachment, "turn"),
    _of_a_turn(models.Unread, "reply"),
    # One that is about no turn goes with its conversation by cascade. `actions/drafts.py` redacts them.
    Table(
        models.Draft,
        turn="turn",
        owner="owner",
        words=("fields",),
        other_text=("writer", "key", "url"),
        label="draft",
        is_private=True,
        travels=Travels.EXPORT,
        section=Section("drafts", ("conversation_id", "key", "fields", "saved_at"), only=~Q(key="")),
    ),
    # Made again whenever the turn's parts change.
    _of_a_turn(models.SearchEntry, "turn", other_text=("text",)),
    TURNS,
)

_OF_CONVERSATIONS = (
    FILES,
    # Made from a file's text, and deleted when the file is.
    Table(FilePassage, other_text=("sha256", "reading", "text", "as_written")),
    Table(
        models.ToolDefinition,
        conversation="records__reply__conversation",
        is_shared=True,
        words=("definition",),
        other_text=("digest",),
        label="tool’s description",
        travels=_COPIED,
    ),
    Table(models.Fact, conversation="conversation", words=("text",), label="fact", travels=_COPIED),
    Table(
        models.SystemPrompt,
        conversation="conversation",
        words=("text", "instructions"),
        label="system prompt",
        travels=_COPIED,
    ),
    SETUP_CHANGES,
    Table(
        models.Variant,
        conversation="experiment__conversation",
        words=("name", "system_prompt", "usual_system_prompt", "error"),
        other_text=("model", "stored_values", "usual_stored_values", "status"),
        label="experiment’s variant",
        travels=Travels.EXPORT,
    ),
    Table(
        models.ExperimentRow,
        conversation="experiment__conversation",
        words=("text", "system_prompt"),
        other_text=("turn_ids", "left_out", "pinned_ids", "stored_values"),
        label="experiment’s message",
        travels=Travels.EXPORT,
    ),
    Table(
        models.Experiment,
        conversation="conversation",
        words=("name",),
        label="experiment’s name",
        travels=Travels.EXPORT,
    ),
    Table(
        models.Share,
        conversation="conversation",
        words=("title",),
        other_text=("token", "hidden_sequences"),
        label="link’s title",
        travels=Travels.EXPORT | Travels.SHARE,
        section=Section(
            "shared_links", ("title", "conversation_id", "whole_tree", "reply_only", "created_at")
        ),
    ),
    Table(models.PruneBatch, conversation="conversation", other_text=("stage", "moved_labels")),
    Table(
        models.Conversation,
        conversation="pk",
        words=("title",),
        other_text=("title_source", "model", "stored_options"),
        label="title",
        travels=_COPIED,
    ),
)

_OF_ACCOUNTS = (
    Table(
        models.Preset,
        owner="owner",
        words=("name", "system_prompt_text"),
        other_text=("model", "stored_options"),
        label="preset",
        travels=Travels.EXPORT,
        section=Section("presets"),
    ),
    Table(
        models.Instructions,
        owner="owner",
        words=("text",),
        label="personal instruction",
        travels=Travels.EXPORT,
        section=Section("instructions", ("text",)),
    ),
    Table(
        models.SavedPrompt,
        owner="owner",
        words=("name", "text"),
        label="saved prompt",
        travels=Travels.EXPORT,
        section=Section("saved_prompts", ("name", "text")),
    ),
    Table(
        models.Upload, owner="user", words=("stored_part",), label="draft’s file", is_dropped_on_a_hit=True
    ),
    Table(
        models.Import,
        owner="user",
        words=("files", "report"),
        other_text=("status",),
        label="import’s report",
        is_dropped_on_a_hit=True,
        # Its upload is not in a backup.
        is_backed_up=False,
    ),
    Table(
        models.ApiToken,
        owner="user",
        words=("name",),
        other_text=("digest", "ending"),
        label="token’s name",
        travels=Travels.EXPORT,
        section=Section("api_tokens", ("name", "created_at")),
    ),
    Table(
        models.UsageRecord,
        owner="user",
        outlives_owner=True,
        other_text=("purpose", "model", "error_kind"),
        section=Section("usage"),
    ),
    Table(OwnKey, owner="user", other_text=("encrypted_key", "address_mark")),
    Table(
        FavouriteModel, owner="user", other_text=("model",), section=Section("favourite_models", ("model",))
    ),
    # A backup's tokens would have been replaced since, and using one again can get them all revoked.
    Table(models.McpSecret, owner="access__user", other_text=("name", "encrypted_key"), is_backed_up=False),
    Table(models.McpAccess, owner="user", other_text=("listed_tools", "wanted_scopes"), is_backed_up=False),
    Table(models.ErasedImport, owner="owner"),
    Table(models.Receipt, owner="user", other_text=("key", "reply_ids")),
    Table(models.Reservation, owner="user"),
    Table(models.Allowance, owner="user", other_text=("period", "allowed_models")),
    Table(
        models.Invite,
        owner="created_by",
        outlives_owner=True,
        other_text=("digest", "note", "created_by_name"),
    ),
    Table(models.User.groups.through, owner="user"),
    Table(models.User.user_permissions.through, owner="user"),
    Table(
        apps.get_model("admin.LogEntry"),
        owner="user",
        other_text=("object_id", "object_repr", "change_message"),
    ),
    Table(apps.get_model("account.EmailConfirmation"), owner="email_address__user", other_text=("key",)),
    Table(apps.get_model("account.EmailAddress"), owner="user", other_text=("email",)),
    Table(
        apps.get_model("socialaccount.SocialToken"),
        owner="account__user",
        other_text=("token", "token_secret"),
    ),
    Table(
        apps.get_model("socialaccount.SocialAccount"),
        owner="user",
        other_text=("provider", "uid", "extra_data"),
    ),
    Table(
        models.User,
        owner="pk",
        other_text=("password", "username", "first_name", "last_name", "email", "time_zone"),
    ),
)

TABLES = (*_OF_TURNS, *_OF_CONVERSATIONS, *_OF_ACCOUNTS, *OF_THE_SITE)

ERASED_WITH_A_TURN = [table for table in TABLES if table.turn]
ERASED_WITH_A_CONVERSATION = [
    each for each in TABLES if each.conversation and not (each.turn or each.is_shared)
]
OF_AN_ACCOUNT = [table for table in TABLES if table.owner and not table.conversation]
WITH_WORDS = [table for table in TABLES if table.words and not table.is_private]
