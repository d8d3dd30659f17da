"""What the database needs that migrations cannot hold.

Django has no composite foreign key, and SQLite drops a table's triggers whenever a migration rebuilds it.
So these are installed afresh after every `migrate`.
"""

from typing import Any

from django.db import connections, transaction

# A parent is one level up in the same conversation, which also rules out cycles.
_HAS_BAD_PARENT = """NEW.parent_id IS NOT NULL AND NOT EXISTS (
    SELECT 1 FROM conversations_turn
    WHERE id = NEW.parent_id AND conversation_id = NEW.conversation_id AND depth = NEW.depth - 1)"""
_MOVES = """NEW.conversation_id <> OLD.conversation_id OR NEW.depth <> OLD.depth
    OR NEW.parent_id {differs} OLD.parent_id"""
_BAD_PARENT = "'a turn''s parent must be one level above it, in the same conversation'"
_MOVED = "'a turn cannot be moved'"

_AUDIT_COLUMNS = (
    "id created_at actor_name actor_id action subject_id subject_name conversation_id turn_id detail"
)
_REWRITES_AUDIT = "NEW.words <> '' OR " + " OR ".join(
    f"NEW.{column} {{differs}} OLD.{column}" for column in _AUDIT_COLUMNS.split()
)
_APPEND_ONLY = "'the audit log can only be added to'"

# A tsvector holds at most 1 MB. A longer entry has this term alone, and is a candidate in every search.
TOO_LONG_TO_INDEX = "too_long"

_INDEX_ENTRY = "INSERT INTO conversations_searchindex(rowid, text) VALUES (NEW.id, NEW.text);"
_UNINDEX_ENTRY = """INSERT INTO conversations_searchindex(conversations_searchindex, rowid, text)
    VALUES ('delete', OLD.id, OLD.text);"""

_SQLITE_TRIGGERS = {
    "turn_parent_check": f"""BEFORE INSERT ON conversations_turn WHEN {_HAS_BAD_PARENT}
        BEGIN SELECT RAISE(ABORT, {_BAD_PARENT}); END""",
    "turn_move_check": f"""BEFORE UPDATE OF conversation_id, parent_id, depth ON conversations_turn
        WHEN {_MOVES.format(differs="IS NOT")} BEGIN SELECT RAISE(ABORT, {_MOVED}); END""",
    "audit_update": f"""BEFORE UPDATE ON conversations_auditentry
        WHEN {_REWRITES_AUDIT.format(differs="IS NOT")} BEGIN SELECT RAISE(ABORT, {_APPEND_ONLY}); END""",
    "audit_delete": f"""BEFORE DELETE ON conversations_auditentry
        BEGIN SELECT RAISE(ABORT, {_APPEND_ONLY}); END""",
    "search_insert": f"AFTER INSERT ON conversations_searchentry BEGIN {_INDEX_ENTRY} END",
    "search_delete": f"AFTER DELETE ON conversations_searchentry BEGIN {_UNINDEX_ENTRY} END",
    "search_update": f"AFTER UPDATE ON conversations_searchentry BEGIN {_UNINDEX_ENTRY} {_INDEX_ENTRY} END",
}

_STATEMENTS = {
    "sqlite": [
        """CREATE VIRTUAL TABLE IF NOT EXISTS conversations_searchindex USING fts5(text,
            content='conversations_searchentry', content_rowid='id',
            tokenize='ascii', detail=none, columnsize=0)""",
        *(f"DROP TRIGGER IF EXISTS {name}" for name in _SQLITE_TRIGGERS),
        *(f"CREATE TRIGGER {name} {body}" for name, body in _SQLITE_TRIGGERS.items()),
    ],
    "postgresql": [
        f"""CREATE OR REPLACE FUNCTION conversations_check_turn() RETURNS trigger AS $$ BEGIN
            IF TG_OP = 'INSERT' AND {_HAS_BAD_PARENT} THEN
                RAISE integrity_constraint_violation USING MESSAGE = {_BAD_PARENT};
            ELSIF TG_OP = 'UPDATE' AND ({_MOVES.format(differs="IS DISTINCT FROM")}) THEN
                RAISE integrity_constraint_violation USING MESSAGE = {_MOVED};
            END IF;
            RETURN NEW;
        END $$ LANGUAGE plpgsql""",
        """CREATE OR REPLACE TRIGGER turn_parent_check
            BEFORE INSERT OR UPDATE OF conversation_id, parent_id, depth ON conversations_turn
            FOR EACH ROW EXECUTE FUNCTION conversations_check_turn()""",
        f"""CREATE OR REPLACE FUNCTION conversations_keep_audit() RETURNS trigger AS $$ BEGIN
            IF TG_OP = 'DELETE' OR {_REWRITES_AUDIT.format(differs="IS DISTINCT FROM")} THEN
                RAISE integrity_constraint_violation USING MESSAGE = {_APPEND_ONLY};
            END IF;
            RETURN NEW;
        END $$ LANGUAGE plpgsql""",
        """CREATE OR REPLACE TRIGGER audit_append_only BEFORE UPDATE OR DELETE ON conversations_auditentry
            FOR EACH ROW EXECUTE FUNCTION conversations_keep_audit()""",
        # A cast splits at spaces alone, whatever the database's locale.
        f"""ALTER TABLE conversations_searchentry ADD COLUMN IF NOT EXISTS terms tsvector GENERATED ALWAYS AS
            ((CASE WHEN octet_length(text) < 1000000 THEN text ELSE '{TOO_LONG_TO_INDEX}' END)::tsvector)
            STORED""",
        "CREATE INDEX IF NOT EXISTS conversations_searchindex ON conversations_searchentry USING gin (terms)",
    ],
}


def install_triggers(using: str, **_: Any) -> None:
    connection = connections[using]
    if "conversations_turn" not in connection.introspection.table_names():
        return
    with transaction.atomic(using), connection.cursor() as cursor:
        for statement in _STATEMENTS[connection.vendor]:
            cursor.execute(statement)
