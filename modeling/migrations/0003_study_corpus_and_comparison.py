from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('modeling', '0002_run_last_label_id'),
    ]

    operations = [
        migrations.AddField(
            model_name='study',
            name='comparison',
            field=models.JSONField(default=list),
        ),
        migrations.AddField(
            model_name='study',
            name='corpus',
            field=models.FileField(blank=True, upload_to='corpora'),
        ),
    ]
