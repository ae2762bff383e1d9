import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        ('jobs', '0001_initial'),
        ('labeling', '0001_initial'),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name='Batch',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('method', models.CharField(choices=[('ca', 'Concatenation, union operator'), ('ca-logit', "Concatenation, the paper's Eq. 3"), ('paraphrase', 'Paraphrase')], max_length=12)),
                ('requested', models.PositiveIntegerField()),
                ('seed', models.PositiveIntegerField()),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('job', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='jobs.job')),
                ('project', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='batches', to='labeling.project')),
            ],
        ),
        migrations.CreateModel(
            name='Paraphraser',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('url', models.CharField(help_text='For Ollama, http://localhost:11434/v1', max_length=300, verbose_name='Address')),
                ('model', models.CharField(max_length=200, verbose_name='Model')),
                ('api_key', models.CharField(blank=True, max_length=500, verbose_name='API key')),
                ('project', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, related_name='paraphraser', to='labeling.project')),
            ],
        ),
        migrations.CreateModel(
            name='Sample',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('paraphrase', models.TextField(blank=True)),
                ('parent_scores', models.JSONField()),
                ('generated', models.JSONField()),
                ('revision', models.PositiveIntegerField(default=1)),
                ('repeats', models.BooleanField(default=False)),
                ('reopened', models.BooleanField(default=False)),
                ('model_disputes', models.BooleanField(default=False)),
                ('status', models.CharField(choices=[('pending', 'To review'), ('approved', 'Approved'), ('accepted', 'Accepted after an audit'), ('rejected', 'Rejected')], default='pending', max_length=10)),
                ('coherent', models.BooleanField(null=True)),
                ('scores_fit', models.BooleanField(null=True)),
                ('corrections', models.JSONField(null=True)),
                ('reason', models.CharField(blank=True, choices=[('contradicts', 'The parts contradict each other'), ('repeats', 'It repeats itself'), ('unreadable', 'It is not a readable biography'), ('scores', 'The scores cannot be mended'), ('other', 'Another reason')], max_length=12)),
                ('note', models.TextField(blank=True, max_length=2000)),
                ('touched_at', models.DateTimeField(db_index=True, null=True)),
                ('batch', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='samples', to='augmentation.batch')),
                ('first', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='labeling.text')),
                ('reviewer', models.ForeignKey(null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('second', models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='labeling.text')),
            ],
            options={
                'indexes': [models.Index(fields=['batch', 'status'], name='augmentatio_batch_i_b579fe_idx')],
                'constraints': [models.CheckConstraint(condition=models.Q(('reason', ''), ('status', 'rejected'), _negated=True), name='a_rejection_has_a_reason')],
            },
        ),
    ]
