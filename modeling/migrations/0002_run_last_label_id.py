from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('modeling', '0001_initial'),
    ]

    operations = [
        migrations.AddField(
            model_name='run',
            name='last_label_id',
            field=models.BigIntegerField(null=True),
        ),
    ]
