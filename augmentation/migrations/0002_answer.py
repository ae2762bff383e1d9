import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('augmentation', '0001_initial'),
        ('labeling', '0002_indexes_for_sep'),
    ]

    operations = [
        migrations.CreateModel(
            name='Answer',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('turn', models.PositiveIntegerField()),
                ('content', models.TextField()),
                ('seconds', models.FloatField()),
                ('server', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='answers', to='augmentation.paraphraser')),
                ('text', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='labeling.text')),
            ],
            options={
                'constraints': [models.UniqueConstraint(fields=('server', 'text', 'turn'), name='one_answer_a_turn')],
            },
        ),
    ]
