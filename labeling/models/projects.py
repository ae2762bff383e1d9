"""Projects, and the people who work in them."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, TypeVar

from django.contrib.auth.models import User
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from labeling.dimensions import Dimension, default_dimensions

if TYPE_CHECKING:
    from labeling.models.corpus import Text

T = TypeVar("T")


class Role(models.TextChoices):
    """Each may do all that the ones before it may."""

    VIEWER = "viewer", _("Viewer")
    EXPERT = "expert", _("Expert")
    MANAGER = "manager", _("Manager")


class Project(models.Model):
    slug = models.SlugField(_("Short name"), unique=True, help_text=_("Used in addresses and commands."))
    name = models.CharField(_("Name"), max_length=100)
    dimension_rows = models.JSONField(default=default_dimensions)
    validation_share = models.PositiveSmallIntegerField(
        _("Validation share (%)"),
        default=10,
        validators=[MaxValueValidator(40)],
        help_text=_("Of the directors imported from now on. Their labels choose between models."),
    )
    test_share = models.PositiveSmallIntegerField(
        _("Test share (%)"),
        default=10,
        validators=[MaxValueValidator(40)],
        help_text=_("Of the directors imported from now on. Their labels only measure the error."),
    )
    overlap_share = models.PositiveSmallIntegerField(
        _("Scored by two experts (%)"),
        default=0,
        validators=[MaxValueValidator(100)],
        help_text=_("These biographies are scored twice, blind, to measure agreement."),
    )
    lease_minutes = models.PositiveSmallIntegerField(
        _("Minutes that a biography is held"),
        default=30,
        validators=[MinValueValidator(1)],
        help_text=_("After this long without a save, it may go to another expert."),
    )
    retrain_every = models.PositiveSmallIntegerField(
        _("Retrain after this many labels or reviews"), default=20, help_text=_("With 0, only when a manager asks.")
    )
    is_demo = models.BooleanField(default=False)
    active_version = models.PositiveIntegerField(null=True)  # The number of a model version; modeling sets it.
    created_at = models.DateTimeField(default=timezone.now)

    def get_absolute_url(self) -> str:
        return reverse("desk", args=[self.slug])

    @property
    def dimensions(self) -> list[Dimension]:
        return [Dimension(**row) for row in self.dimension_rows]

    @property
    def keys(self) -> list[str]:
        return [row["key"] for row in self.dimension_rows]

    def by_key(self, values: Iterable[T]) -> dict[str, T]:
        return dict(zip(self.keys, values, strict=True))

    def scored(self, split: str) -> "models.QuerySet[Text]":
        return self.texts.filter(split=split, label_count__gt=0)


class Membership(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="memberships")
    user = models.ForeignKey(User, models.CASCADE, related_name="memberships")
    role = models.CharField(_("Role"), max_length=10, choices=Role)
    served = models.PositiveIntegerField(default=0)  # How many texts the queue has handed to this person.

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "user"], name="one_role_a_project")]

    def may(self, role: str) -> bool:
        return Role.values.index(self.role) >= Role.values.index(role)

    @property
    def is_expert(self) -> bool:
        return self.may(Role.EXPERT)

    @property
    def is_manager(self) -> bool:
        return self.may(Role.MANAGER)


class Token(models.Model):
    """A key to the API. Only its hash is stored."""

    user = models.ForeignKey(User, models.CASCADE, related_name="tokens")
    name = models.CharField(_("Name"), max_length=100)
    digest = models.CharField(max_length=64, unique=True)
    created_at = models.DateTimeField(default=timezone.now)


class Invitation(models.Model):
    """A link that works once: to join a project or, with `user`, to choose a new password."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="invitations")
    role = models.CharField(_("Role"), max_length=10, choices=Role)
    user = models.ForeignKey(User, models.CASCADE, null=True, related_name="+")
    digest = models.CharField(max_length=64, unique=True)
    created_by = models.ForeignKey(User, models.CASCADE, null=True, related_name="+")  # None from a command.
    expires_at = models.DateTimeField()


class Event(models.Model):
    """A line of the audit trail. Labels keep their own history."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="events")
    user = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    message = models.CharField(max_length=200)  # Untranslated, with %(name)s places for `details`.
    details = models.JSONField(default=dict)
    at = models.DateTimeField(default=timezone.now)
