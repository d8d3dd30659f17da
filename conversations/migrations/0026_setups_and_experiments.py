import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("conversations", "0025_find_invite_makers"),
    ]

    operations = [
        migrations.AddField(
            model_name="replay",
            name="own_setup_fields",
            field=models.JSONField(default=list),
        ),
        migrations.AddField(
            model_name="turn",
            name="instruction",
            field=models.TextField(blank=True, db_default="", default=""),
        ),
        migrations.AddField(
            model_name="turn",
            name="is_carried",
            field=models.BooleanField(db_default=False, default=False),
        ),
        migrations.CreateModel(
            name="SetupChange",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("system_prompt", models.TextField(blank=True)),
                ("stored_values", models.JSONField()),
                (
                    "conversation",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="setup_changes",
                        to="conversations.conversation",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.AddField(
            model_name="turn",
            name="setup_change",
            field=models.ForeignKey(
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.DO_NOTHING,
                related_name="+",
                to="conversations.setupchange",
            ),
        ),
        migrations.AddIndex(
            model_name="turn",
            index=models.Index(
                condition=models.Q(("setup_change__isnull", False)),
                fields=["setup_change"],
                name="turn_set_up",
            ),
        ),
    ]
