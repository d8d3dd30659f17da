"""The layout of a backup, which is a zip."""

from datetime import datetime
from typing import Literal

from pydantic import BaseModel

VERSION = 1
MANIFEST, DATABASE, FILES = "manifest.json", "database.sqlite3", "files"
SECRET_KEY, MCP_FILE = "secret_key", "mcp.json"


class Manifest(BaseModel):
    format: Literal["coppice-backup"]
    version: int
    created_at: datetime
