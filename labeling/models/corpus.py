"""Directors, companies and their biographies."""

from django.db import models
from django.db.models import Q
from django.utils.translation import gettext_lazy as _

from labeling.models.projects import Project


class Split(models.TextChoices):
    """In the order of a merge: it moves directors towards the first."""

    TRAIN = "train", _("Training")
    VALIDATION = "validation", _("Validation")
    TEST = "test", _("Test")


class Gender(models.TextChoices):
    FEMALE = "female", _("Female")
    MALE = "male", _("Male")


class DirectorType(models.TextChoices):
    INDEPENDENT = "independent", _("Independent")
    PROPRIETARY = "proprietary", _("Proprietary")
    EXECUTIVE = "executive", _("Executive")
    OTHER = "other", _("Other external")


class Director(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="directors")
    name = models.CharField(max_length=300)
    search = models.TextField()  # searching.words() of every spelling.
    split = models.CharField(max_length=10, choices=Split)

    class Meta:
        indexes = [models.Index(fields=["project", "search"])]


class Company(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="companies")
    name = models.CharField(max_length=300)
    search = models.TextField()  # searching.words() of every name that it has had.
    nif = models.CharField(max_length=30, blank=True)
    sector = models.CharField(max_length=200, blank=True)
    isin = models.CharField(max_length=12, blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "nif"], condition=~Q(nif=""), name="one_nif")]


class Text(models.Model):
    """A wording, scored once for all the biographies that have it. It never changes."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="texts", db_index=False)
    digest = models.CharField(max_length=64)
    split = models.CharField(max_length=10, choices=Split)
    # Texts that a director or a long, near-identical wording links share this number, and so a split and a fold.
    group = models.BigIntegerField()
    draw = models.FloatField()  # Uniform on [0, 1): its place in a random order.
    lot = models.PositiveSmallIntegerField()  # Uniform on 0-99: under the overlap share, two experts score it.
    priority = models.FloatField(default=0)  # How much a model would learn from its label; modeling sets it.
    generic = models.BooleanField(default=False)  # Too short to tell whose it is: it links no two directors.
    flagged = models.BooleanField(default=False)
    # These three follow from its labels and ruling; labels.refresh() keeps them.
    label_count = models.PositiveSmallIntegerField(default=0)
    disputed = models.BooleanField(default=False)
    final = models.JSONField(null=True)
    search = models.TextField()  # searching.words() of the content.
    content = models.TextField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "digest"], name="one_text_a_wording")]
        indexes = [
            models.Index(fields=["project", "label_count", "split", "-priority", "draw"], name="queue"),
            models.Index(fields=["project", "group"], name="relatives"),
            models.Index(fields=["project"], condition=Q(disputed=True), name="disputed"),
            models.Index(fields=["project"], condition=Q(flagged=True), name="flagged"),
            models.Index(fields=["project"], condition=Q(generic=True), name="generic"),
            # SEP reads all final scores, which the table keeps among the long texts.
            models.Index(
                fields=["project", "label_count", "id", "final"], condition=Q(label_count__gt=0), name="finals"
            ),
        ]


class Biography(models.Model):
    """A text as it was published for a director, company and year."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="biographies")
    text = models.ForeignKey(Text, models.CASCADE, related_name="biographies")
    reference = models.CharField(max_length=100, blank=True)  # The `id` that the user's file gave it.
    director = models.ForeignKey(Director, models.SET_NULL, null=True, related_name="biographies")
    company = models.ForeignKey(Company, models.SET_NULL, null=True, related_name="biographies")
    year = models.PositiveSmallIntegerField(null=True)
    gender = models.CharField(max_length=10, choices=Gender, blank=True)
    director_type = models.CharField(max_length=12, choices=DirectorType, blank=True)
    # The names as the file wrote them. Later files that write them so find the same director and company.
    spelling = models.CharField(max_length=300, blank=True)
    company_spelling = models.CharField(max_length=300, blank=True)
    source = models.ForeignKey("Import", models.SET_NULL, null=True, related_name="biographies")
    source_file = models.CharField(max_length=300, blank=True)
    source_row = models.PositiveIntegerField(null=True)
    source_page = models.PositiveSmallIntegerField(null=True)
    original = models.TextField(blank=True)  # The text as it came, if cleaning changed it.

    class Meta:
        indexes = [models.Index(fields=["project", "year"])]

    @property
    def heading(self) -> str:
        parts = (self.director and self.director.name, self.company and self.company.name, self.year)
        return " · ".join(str(part) for part in parts if part) or f"#{self.reference or self.pk}"
