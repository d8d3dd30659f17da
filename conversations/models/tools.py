from django.conf import settings
from django.db import models

from conversations.models.keys import HoldsKey


class McpServer(HoldsKey):
    name = models.SlugField(max_length=100, unique=True)
    url = models.TextField(blank=True)
    # Such a row holds only the lists of tools. How to reach the server stays in the file.
    from_file = models.BooleanField(default=False)
    # What the server offered when last asked, on nobody's behalf.
    listed_tools = models.JSONField(default=list)
    # The server's own names for the tools that run without asking.
    trusted_tools = models.JSONField(default=list)
    # By name, each one's `powers` when it was trusted. One that is not here is trusted by its name alone.
    trusted_powers = models.JSONField(default=dict, db_default={})

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name


class McpOAuth(HoldsKey):
    """For a server that has been found to sign people in. Its key is the client's secret."""

    server = models.OneToOneField(McpServer, models.CASCADE, related_name="oauth")
    # Of the URL that it was found at, since mcp.json can change unseen.
    url_digest = models.CharField(max_length=64)
    issuer = models.TextField(blank=True)
    # Those that the server's metadata names, and those of them that an admin lets Coppice call.
    named_origins = models.JSONField(default=list)
    allowed_origins = models.JSONField(default=list)
    client_id = models.TextField(blank=True)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"OAuth for server {self.server_id}"

    @property
    def origins_to_allow(self) -> list[str]:
        return [origin for origin in self.named_origins if origin not in self.allowed_origins]


class McpAccess(models.Model):
    """One person's standing with one server."""

    server = models.ForeignKey(McpServer, models.CASCADE, related_name="accesses")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    # Null while it offers them the same as everyone.
    listed_tools = models.JSONField(null=True)
    # From a sign-in until the server next refuses them.
    is_signed_in = models.BooleanField(default=False)
    wanted_scopes = models.JSONField(default=list)

    class Meta:
        default_permissions = ()
        constraints = [models.UniqueConstraint(fields=["user", "server"], name="one_access_per_server")]

    def __str__(self) -> str:
        return f"MCP access {self.pk}"


class McpSecret(HoldsKey):
    """A person's tokens, or a sign-in that is under way, as the mcp package writes them."""

    access = models.ForeignKey(McpAccess, models.CASCADE, related_name="secrets")
    name = models.CharField(max_length=128)
    # Tokens have none.
    expires_at = models.DateTimeField(null=True)

    class Meta:
        default_permissions = ()
        constraints = [models.UniqueConstraint(fields=["access", "name"], name="one_secret_per_name")]

    def __str__(self) -> str:
        return f"MCP secret {self.pk}"
