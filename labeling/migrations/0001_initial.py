import django.core.validators
import django.db.models.deletion
import django.utils.timezone
import labeling.dimensions
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        ('jobs', '0001_initial'),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name='Company',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=300)),
                ('search', models.TextField()),
                ('nif', models.CharField(blank=True, max_length=30)),
                ('sector', models.CharField(blank=True, max_length=200)),
                ('isin', models.CharField(blank=True, max_length=12)),
            ],
        ),
        migrations.CreateModel(
            name='Director',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=300)),
                ('search', models.TextField()),
                ('split', models.CharField(choices=[('train', 'Training'), ('validation', 'Validation'), ('test', 'Test')], max_length=10)),
            ],
        ),
        migrations.CreateModel(
            name='Project',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('slug', models.SlugField(help_text='Used in addresses and commands.', unique=True, verbose_name='Short name')),
                ('name', models.CharField(max_length=100, verbose_name='Name')),
                ('dimension_rows', models.JSONField(default=labeling.dimensions.default_dimensions)),
                ('validation_share', models.PositiveSmallIntegerField(default=10, help_text='Of the directors imported from now on. Their labels choose between models.', validators=[django.core.validators.MaxValueValidator(40)], verbose_name='Validation share (%)')),
                ('test_share', models.PositiveSmallIntegerField(default=10, help_text='Of the directors imported from now on. Their labels only measure the error.', validators=[django.core.validators.MaxValueValidator(40)], verbose_name='Test share (%)')),
                ('overlap_share', models.PositiveSmallIntegerField(default=0, help_text='These biographies are scored twice, blind, to measure agreement.', validators=[django.core.validators.MaxValueValidator(100)], verbose_name='Scored by two experts (%)')),
                ('lease_minutes', models.PositiveSmallIntegerField(default=30, help_text='After this long without a save, it may go to another expert.', validators=[django.core.validators.MinValueValidator(1)], verbose_name='Minutes that a biography is held')),
                ('retrain_every', models.PositiveSmallIntegerField(default=20, help_text='With 0, only when a manager asks.', verbose_name='Retrain after this many labels or reviews')),
                ('is_demo', models.BooleanField(default=False)),
                ('active_version', models.PositiveIntegerField(null=True)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
            ],
        ),
        migrations.CreateModel(
            name='Import',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('state', models.CharField(choices=[('draft', 'Not imported yet'), ('done', 'Imported'), ('undone', 'Undone')], default='draft', max_length=10)),
                ('files', models.JSONField(default=list)),
                ('options', models.JSONField(default=dict)),
                ('counts', models.JSONField(default=dict)),
                ('report', models.JSONField(default=dict)),
                ('journal', models.JSONField(default=dict)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('created_by', models.ForeignKey(null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('job', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='jobs.job')),
                ('project', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='imports', to='labeling.project')),
            ],
        ),
        migrations.CreateModel(
            name='Biography',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('reference', models.CharField(blank=True, max_length=100)),
                ('year', models.PositiveSmallIntegerField(null=True)),
                ('gender', models.CharField(blank=True, choices=[('female', 'Female'), ('male', 'Male')], max_length=10)),
                ('director_type', models.CharField(blank=True, choices=[('independent', 'Independent'), ('proprietary', 'Proprietary'), ('executive', 'Executive'), ('other', 'Other external')], max_length=12)),
                ('spelling', models.CharField(blank=True, max_length=300)),
                ('company_spelling', models.CharField(blank=True, max_length=300)),
                ('source_file', models.CharField(blank=True, max_length=300)),
                ('source_row', models.PositiveIntegerField(null=True)),
                ('source_page', models.PositiveSmallIntegerField(null=True)),
                ('original', models.TextField(blank=True)),
                ('company', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='biographies', to='labeling.company')),
                ('director', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='biographies', to='labeling.director')),
                ('source', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='biographies', to='labeling.import')),
                ('project', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='biographies', to='labeling.project')),
            ],
        ),
        migrations.CreateModel(
            name='Label',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('tenths', models.JSONField()),
                ('saved_at', models.DateTimeField(db_index=True, default=django.utils.timezone.now)),
                ('revision', models.PositiveIntegerField(default=1)),
                ('assisted', models.BooleanField(default=False)),
                ('imported', models.BooleanField(default=False)),
                ('annotator', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='labels', to=settings.AUTH_USER_MODEL)),
            ],
        ),
        migrations.CreateModel(
            name='Correction',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('before', models.JSONField()),
                ('biography', models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='labeling.biography')),
                ('company', models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='labeling.company')),
                ('source', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='corrections', to='labeling.import')),
                ('label', models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='labeling.label')),
            ],
        ),
        migrations.CreateModel(
            name='Ledger',
            fields=[
                ('project', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, related_name='+', serialize=False, to='labeling.project')),
                ('revision', models.BigIntegerField(default=0)),
                ('searched_revision', models.BigIntegerField(default=0)),
            ],
        ),
        migrations.CreateModel(
            name='Invitation',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('role', models.CharField(choices=[('viewer', 'Viewer'), ('expert', 'Expert'), ('manager', 'Manager')], max_length=10, verbose_name='Role')),
                ('digest', models.CharField(max_length=64, unique=True)),
                ('expires_at', models.DateTimeField()),
                ('created_by', models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('user', models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('project', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='invitations', to='labeling.project')),
            ],
        ),
        migrations.CreateModel(
            name='Event',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('message', models.CharField(max_length=200)),
                ('details', models.JSONField(default=dict)),
                ('at', models.DateTimeField(default=django.utils.timezone.now)),
                ('user', models.ForeignKey(null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('project', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='events', to='labeling.project')),
            ],
        ),
        migrations.AddField(
            model_name='director',
            name='project',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='directors', to='labeling.project'),
        ),
        migrations.AddField(
            model_name='company',
            name='project',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='companies', to='labeling.project'),
        ),
        migrations.CreateModel(
            name='Membership',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('role', models.CharField(choices=[('viewer', 'Viewer'), ('expert', 'Expert'), ('manager', 'Manager')], max_length=10, verbose_name='Role')),
                ('served', models.PositiveIntegerField(default=0)),
                ('project', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='memberships', to='labeling.project')),
                ('user', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='memberships', to=settings.AUTH_USER_MODEL)),
            ],
        ),
        migrations.CreateModel(
            name='Merge',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('absorbed', models.JSONField()),
                ('before', models.JSONField()),
                ('biographies', models.JSONField()),
                ('inherited', models.JSONField(default=list)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('company', models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='labeling.company')),
                ('created_by', models.ForeignKey(null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('director', models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='labeling.director')),
                ('project', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='labeling.project')),
            ],
            options={
                'abstract': False,
            },
        ),
        migrations.CreateModel(
            name='PastLabel',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('tenths', models.JSONField()),
                ('saved_at', models.DateTimeField(db_index=True, default=django.utils.timezone.now)),
                ('revision', models.PositiveIntegerField()),
                ('assisted', models.BooleanField()),
                ('imported', models.BooleanField()),
                ('label', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='past', to='labeling.label')),
            ],
        ),
        migrations.CreateModel(
            name='Proposal',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('reason', models.CharField(choices=[('shorter', 'One name is a shorter form of the other'), ('spelling', 'The names differ by a letter or two'), ('text', 'Similar names with nearly the same biography')], max_length=10)),
                ('dismissed', models.BooleanField(default=False)),
                ('company', models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='labeling.company')),
                ('director', models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='labeling.director')),
                ('other_company', models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='labeling.company')),
                ('other_director', models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='labeling.director')),
                ('project', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='labeling.project')),
            ],
            options={
                'abstract': False,
            },
        ),
        migrations.CreateModel(
            name='Text',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('digest', models.CharField(max_length=64)),
                ('split', models.CharField(choices=[('train', 'Training'), ('validation', 'Validation'), ('test', 'Test')], max_length=10)),
                ('group', models.BigIntegerField()),
                ('draw', models.FloatField()),
                ('lot', models.PositiveSmallIntegerField()),
                ('priority', models.FloatField(default=0)),
                ('generic', models.BooleanField(default=False)),
                ('flagged', models.BooleanField(default=False)),
                ('label_count', models.PositiveSmallIntegerField(default=0)),
                ('disputed', models.BooleanField(default=False)),
                ('final', models.JSONField(null=True)),
                ('search', models.TextField()),
                ('content', models.TextField()),
                ('project', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='texts', to='labeling.project')),
            ],
        ),
        migrations.CreateModel(
            name='Skip',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('user', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='skips', to=settings.AUTH_USER_MODEL)),
                ('text', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='skips', to='labeling.text')),
            ],
        ),
        migrations.CreateModel(
            name='Ruling',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('tenths', models.JSONField()),
                ('saved_at', models.DateTimeField(db_index=True, default=django.utils.timezone.now)),
                ('manager', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('text', models.OneToOneField(on_delete=django.db.models.deletion.PROTECT, related_name='ruling', to='labeling.text')),
            ],
            options={
                'abstract': False,
            },
        ),
        migrations.CreateModel(
            name='Prediction',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('version', models.PositiveIntegerField()),
                ('scores', models.JSONField()),
                ('interval', models.JSONField(null=True)),
                ('unfamiliar', models.BooleanField(default=False)),
                ('text', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='predictions', to='labeling.text')),
            ],
        ),
        migrations.CreateModel(
            name='Lease',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('expires_at', models.DateTimeField()),
                ('user', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='leases', to=settings.AUTH_USER_MODEL)),
                ('text', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, related_name='lease', to='labeling.text')),
            ],
        ),
        migrations.AddField(
            model_name='label',
            name='text',
            field=models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.PROTECT, related_name='labels', to='labeling.text'),
        ),
        migrations.CreateModel(
            name='Flag',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('reason', models.CharField(choices=[('too-little', 'Too little information'), ('wrong-text', 'Wrong text')], max_length=12)),
                ('note', models.TextField(blank=True, max_length=2000)),
                ('at', models.DateTimeField(default=django.utils.timezone.now)),
                ('user', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('text', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='flags', to='labeling.text')),
            ],
        ),
        migrations.AddField(
            model_name='biography',
            name='text',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='biographies', to='labeling.text'),
        ),
        migrations.CreateModel(
            name='Token',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=100, verbose_name='Name')),
                ('digest', models.CharField(max_length=64, unique=True)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('user', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='tokens', to=settings.AUTH_USER_MODEL)),
            ],
        ),
        migrations.AddIndex(
            model_name='director',
            index=models.Index(fields=['project', 'search'], name='labeling_di_project_1c69f5_idx'),
        ),
        migrations.AddConstraint(
            model_name='company',
            constraint=models.UniqueConstraint(condition=models.Q(('nif', ''), _negated=True), fields=('project', 'nif'), name='one_nif'),
        ),
        migrations.AddConstraint(
            model_name='membership',
            constraint=models.UniqueConstraint(fields=('project', 'user'), name='one_role_a_project'),
        ),
        migrations.AddConstraint(
            model_name='pastlabel',
            constraint=models.UniqueConstraint(fields=('label', 'revision'), name='one_row_a_revision'),
        ),
        migrations.AddIndex(
            model_name='text',
            index=models.Index(fields=['project', 'label_count', 'split', '-priority', 'draw'], name='queue'),
        ),
        migrations.AddIndex(
            model_name='text',
            index=models.Index(fields=['project', 'group'], name='relatives'),
        ),
        migrations.AddIndex(
            model_name='text',
            index=models.Index(condition=models.Q(('disputed', True)), fields=['project'], name='disputed'),
        ),
        migrations.AddIndex(
            model_name='text',
            index=models.Index(condition=models.Q(('flagged', True)), fields=['project'], name='flagged'),
        ),
        migrations.AddIndex(
            model_name='text',
            index=models.Index(condition=models.Q(('generic', True)), fields=['project'], name='generic'),
        ),
        migrations.AddConstraint(
            model_name='text',
            constraint=models.UniqueConstraint(fields=('project', 'digest'), name='one_text_a_wording'),
        ),
        migrations.AddConstraint(
            model_name='skip',
            constraint=models.UniqueConstraint(fields=('text', 'user'), name='one_skip_an_expert'),
        ),
        migrations.AddConstraint(
            model_name='prediction',
            constraint=models.UniqueConstraint(fields=('text', 'version'), name='one_prediction_a_version'),
        ),
        migrations.AddConstraint(
            model_name='label',
            constraint=models.UniqueConstraint(fields=('text', 'annotator'), name='one_label_an_expert'),
        ),
        migrations.AddIndex(
            model_name='biography',
            index=models.Index(fields=['project', 'year'], name='labeling_bi_project_466540_idx'),
        ),
    ]
