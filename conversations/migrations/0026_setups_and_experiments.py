import uuid

import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("conversations", "0025_find_invite_makers"),
    ]

    operations = [
        migrations.CreateModel(
            name="Cell",
            fields=[
                (
                    "reply",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        primary_key=True,
                        related_name="cell",
                        serialize=False,
                        to="conversations.turn",
                    ),
                ),
                ("row", models.PositiveIntegerField()),
                ("turn_ids", models.JSONField()),
                ("follows_id", models.UUIDField(null=True)),
                ("is_picked", models.BooleanField(default=False)),
                ("is_pick_withheld", models.BooleanField(default=False)),
                ("is_second_try", models.BooleanField(default=False)),
            ],
        ),
        migrations.CreateModel(
            name="Variant",
            fields=[
                ("system_prompt", models.TextField(blank=True)),
                ("stored_values", models.JSONField()),
                (
                    "id",
                    models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False),
                ),
                ("position", models.PositiveIntegerField()),
                ("name", models.CharField(max_length=60)),
                ("model", models.CharField(max_length=300)),
                ("usual_system_prompt", models.TextField(blank=True)),
                ("usual_stored_values", models.JSONField(default=dict)),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("running", "running"),
                            ("halted", "halted"),
                            ("stopped", "stopped"),
                            ("done", "done"),
                        ],
                        db_index=True,
                        default="running",
                        max_length=16,
                    ),
                ),
                ("tip_id", models.UUIDField(null=True)),
                ("must_ask_again", models.BooleanField(default=False)),
                ("error", models.TextField(blank=True)),
                ("import_key", models.UUIDField(null=True)),
            ],
            options={
                "ordering": ["position"],
            },
        ),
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
        migrations.AddField(
            model_name="turn",
            name="reworked_id",
            field=models.UUIDField(null=True),
        ),
        migrations.AddField(
            model_name="turn",
            name="reworked_text",
            field=models.TextField(blank=True, db_default="", default=""),
        ),
        migrations.AddField(
            model_name="turn",
            name="rewritten_from_id",
            field=models.UUIDField(null=True),
        ),
        migrations.AlterField(
            model_name="job",
            name="kind",
            field=models.CharField(
                choices=[
                    ("prune", "Prune"),
                    ("unmark", "Unmark"),
                    ("split", "Split"),
                    ("carry", "Carry"),
                    ("import", "Import"),
                    ("erase_prune", "Erase Prune"),
                    ("erase", "Erase"),
                    ("leave", "Leave"),
                    ("redact", "Redact"),
                    ("index", "Index"),
                    ("reindex", "Reindex"),
                    ("index_files", "Index Files"),
                    ("reindex_files", "Reindex Files"),
                    ("forget_files", "Forget Files"),
                    ("scrub", "Scrub"),
                ],
                max_length=16,
            ),
        ),
        migrations.CreateModel(
            name="Experiment",
            fields=[
                (
                    "id",
                    models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False),
                ),
                ("name", models.CharField(blank=True, max_length=60)),
                ("base_id", models.UUIDField(null=True)),
                ("source_id", models.UUIDField(null=True)),
                ("is_blind", models.BooleanField(default=False)),
                ("seed", models.UUIDField(default=uuid.uuid4)),
                ("import_key", models.UUIDField(null=True)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "conversation",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="experiments",
                        to="conversations.conversation",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="ExperimentRow",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("system_prompt", models.TextField(blank=True)),
                ("stored_values", models.JSONField()),
                ("position", models.PositiveIntegerField()),
                ("turn_ids", models.JSONField(default=list)),
                ("left_out", models.JSONField(default=list)),
                ("pinned_ids", models.JSONField(default=list)),
                ("text", models.TextField(blank=True)),
                (
                    "experiment",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="rows",
                        to="conversations.experiment",
                    ),
                ),
            ],
            options={
                "ordering": ["position"],
            },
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
        migrations.AddField(
            model_name="variant",
            name="experiment",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="variants",
                to="conversations.experiment",
            ),
        ),
        migrations.AddField(
            model_name="cell",
            name="variant",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="cells",
                to="conversations.variant",
            ),
        ),
        migrations.AddConstraint(
            model_name="experimentrow",
            constraint=models.UniqueConstraint(
                fields=("experiment", "position"), name="one_row_per_position"
            ),
        ),
        migrations.AddConstraint(
            model_name="cell",
            constraint=models.UniqueConstraint(fields=("variant", "row"), name="one_cell_per_row"),
        ),
    ]
