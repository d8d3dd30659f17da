from typing import Any

from django.conf import settings
from django.db import migrations, models


def note_where_links_were_made(apps: Any, schema_editor: Any) -> None:
    """Now is the last chance to know, for a provider whose ID tokens do not name its address."""
    if not settings.OIDC_URL:
        return
    links = apps.get_model("socialaccount", "SocialAccount").objects.using(schema_editor.connection.alias)
    for pk, data in list(links.values_list("pk", "extra_data")):
        links.filter(pk=pk).update(extra_data=data | {"coppice_oidc_url": settings.OIDC_URL})


class Migration(migrations.Migration):
    dependencies = [
        ("conversations", "0003_close_links_to_the_trash"),
        ("socialaccount", "0006_alter_socialaccount_extra_data"),
    ]

    operations = [
        migrations.AddField(
            model_name="requestrecord",
            name="output_limits",
            field=models.JSONField(default=list),
        ),
        migrations.AddField(
            model_name="reservation",
            name="input_tokens",
            field=models.PositiveBigIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="reservation",
            name="is_waiting",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="user",
            name="session_epoch",
            field=models.PositiveIntegerField(db_default=0, default=0, editable=False),
        ),
        migrations.AlterField(
            model_name="allowance",
            name="allowed_models",
            field=models.TextField(
                blank=True,
                help_text="One to a line, such as openai/gpt-5-mini or local/*. A lone * allows every model. If blank, the list of their groups applies, or else everyone’s, if there is one.",
            ),
        ),
        migrations.AlterField(
            model_name="allowance",
            name="tokens",
            field=models.PositiveBigIntegerField(
                blank=True,
                help_text="Sent and received together. If this and dollars are blank, the budget of their groups applies, or else everyone’s, if there is one.",
                null=True,
            ),
        ),
        migrations.AlterField(
            model_name="auditentry",
            name="action",
            field=models.CharField(
                choices=[
                    ("listed", "Listed"),
                    ("searched", "Searched"),
                    ("opened", "Opened"),
                    ("viewed_map", "Viewed the map"),
                    ("viewed_request", "Viewed what was sent"),
                    ("opened_file", "Opened a file"),
                    ("exported", "Exported"),
                    ("flagged", "Flagged"),
                    ("noted", "Added a note"),
                    ("resolved", "Resolved"),
                    ("escalated", "Escalated"),
                    ("reopened", "Reopened"),
                    ("redacted", "Redacted"),
                    ("reset_password", "Reset the password"),
                    ("deactivated", "Deactivated"),
                    ("reactivated", "Reactivated"),
                    ("revoked_token", "Revoked an API token"),
                    ("granted_review", "Made a reviewer"),
                    ("revoked_review", "Removed as a reviewer"),
                ],
                max_length=16,
            ),
        ),
        migrations.RunPython(note_where_links_were_made, migrations.RunPython.noop),
    ]
