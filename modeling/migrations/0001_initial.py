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
            name='Confirmation',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('final', models.JSONField()),
                ('text', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='labeling.text')),
            ],
        ),
        migrations.CreateModel(
            name='Run',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('options', models.JSONField()),
                ('augment', models.CharField(blank=True, max_length=12)),
                ('samples', models.PositiveIntegerField(default=0)),
                ('members', models.JSONField(default=list)),
                ('corpus', models.FileField(blank=True, upload_to='corpora')),
                ('losses', models.JSONField(default=list)),
                ('number', models.PositiveIntegerField(null=True)),
                ('file', models.FileField(blank=True, upload_to='models')),
                ('labels', models.PositiveIntegerField(default=0)),
                ('digest', models.CharField(blank=True, max_length=64)),
                ('started_at', models.DateTimeField(null=True)),
                ('seconds', models.FloatField(null=True)),
                ('metrics', models.JSONField(default=dict)),
                ('rival', models.JSONField(null=True)),
                ('notes', models.JSONField(default=list)),
                ('environment', models.JSONField(default=dict)),
                ('snapshot', models.JSONField(null=True)),
                ('created_by', models.ForeignKey(null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('job', models.OneToOneField(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='jobs.job')),
                ('project', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='runs', to='labeling.project')),
            ],
        ),
        migrations.CreateModel(
            name='Explanation',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('shap', models.JSONField()),
                ('text', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='labeling.text')),
                ('run', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='explanations', to='modeling.run')),
            ],
        ),
        migrations.CreateModel(
            name='Study',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('options', models.JSONField()),
                ('plan', models.JSONField()),
                ('digest', models.CharField(max_length=64)),
                ('results', models.JSONField(default=list)),
                ('snapshot', models.JSONField()),
                ('project', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='studies', to='labeling.project')),
            ],
        ),
        migrations.CreateModel(
            name='Arm',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('augment', models.CharField(max_length=12)),
                ('samples', models.PositiveIntegerField()),
                ('seed', models.PositiveIntegerField()),
                ('seconds', models.FloatField(null=True)),
                ('outcome', models.JSONField(null=True)),
                ('job', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='jobs.job')),
                ('study', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='arms', to='modeling.study')),
            ],
        ),
        migrations.CreateModel(
            name='Analysis',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=40)),
                ('result', models.JSONField()),
                ('made_at', models.DateTimeField()),
                ('project', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='analyses', to='labeling.project')),
            ],
            options={
                'constraints': [models.UniqueConstraint(fields=('project', 'name'), name='one_analysis_a_name')],
            },
        ),
        migrations.AddConstraint(
            model_name='run',
            constraint=models.UniqueConstraint(fields=('project', 'number'), name='one_version_a_number'),
        ),
        migrations.AddConstraint(
            model_name='explanation',
            constraint=models.UniqueConstraint(fields=('run', 'text'), name='one_explanation_a_version'),
        ),
    ]
