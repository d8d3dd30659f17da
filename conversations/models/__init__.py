from conversations.models.accounts import ApiToken, FormAnswer, Invite, Receipt, User
from conversations.models.allowances import Allowance, Reservation
from conversations.models.branches import BranchLabel, Replay, Source
from conversations.models.connections import Connection, SiteSettings
from conversations.models.conversations import Conversation
from conversations.models.drafts import Draft
from conversations.models.experiments import Cell, Experiment, ExperimentRow, Variant
from conversations.models.files import Attachment, StoredFile, Upload
from conversations.models.imports import Import
from conversations.models.jobs import Job
from conversations.models.ledger import UsageRecord
from conversations.models.presets import Preset
from conversations.models.remnants import ErasedImport, Fingerprint
from conversations.models.requests import (
    Fact,
    ModelSettings,
    RequestRecord,
    Summary,
    SystemPrompt,
    ToolDefinition,
)
from conversations.models.review import AuditEntry, Flag, FlagNote
from conversations.models.search import SearchEntry
from conversations.models.setups import SetupChange
from conversations.models.shares import Share
from conversations.models.tools import McpAccess, McpOAuth, McpSecret, McpServer
from conversations.models.turns import PruneBatch, Turn
from conversations.models.unread import Unread
from conversations.models.writing import Instructions, SavedPrompt

__all__ = [
    "Allowance",
    "ApiToken",
    "Attachment",
    "AuditEntry",
    "BranchLabel",
    "Cell",
    "Connection",
    "Conversation",
    "Draft",
    "ErasedImport",
    "Experiment",
    "ExperimentRow",
    "Fact",
    "Fingerprint",
    "Flag",
    "FlagNote",
    "FormAnswer",
    "Import",
    "Instructions",
    "Invite",
    "Job",
    "McpAccess",
    "McpOAuth",
    "McpSecret",
    "McpServer",
    "ModelSettings",
    "Preset",
    "PruneBatch",
    "Receipt",
    "Replay",
    "RequestRecord",
    "Reservation",
    "SavedPrompt",
    "SearchEntry",
    "SetupChange",
    "Share",
    "SiteSettings",
    "Source",
    "StoredFile",
    "Summary",
    "SystemPrompt",
    "ToolDefinition",
    "Turn",
    "Unread",
    "Upload",
    "UsageRecord",
    "User",
    "Variant",
]
