from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('labeling', '0001_initial'),
    ]

    operations = [
        migrations.AddIndex(
            model_name='prediction',
            index=models.Index(fields=['version', 'text', 'scores'], name='scores_of_a_version'),
        ),
        migrations.AddIndex(
            model_name='text',
            index=models.Index(condition=models.Q(('label_count__gt', 0)), fields=['project', 'label_count', 'id', 'final'], name='finals'),
        ),
    ]
