from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("conversations", "0012_own_keys_and_favourites")]

    operations = [
        migrations.AddField(
            model_name="storedfile", name="later_texts", field=models.JSONField(blank=True, default=dict)
        ),
    ]
