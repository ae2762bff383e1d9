"""Members of a project: joining, roles, passwords and leaving."""

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from jobs.errors import Refusal
from labeling import audit, credentials
from labeling.models import Invitation, Lease, Membership, Project, Role


def account_named(name: str) -> User:
    """The person of this name in any letter case, or a new one who cannot sign in until given a link."""
    name = name.strip()
    if user := User.objects.filter(username__iexact=name).first():
        return user
    if not 0 < len(name) <= 150 or not name.isprintable():
        raise Refusal(_("A person's name needs 1 to 150 printable characters."))
    return User.objects.create_user(name)


@transaction.atomic
def admit(project: Project, name: str, role: str) -> Membership:
    """As the command does it, which may also change the role of someone who is in the project."""
    user = account_named(name)
    member, _created = Membership.objects.update_or_create(project=project, user=user, defaults={"role": role})
    audit.record(project, gettext_noop("Gave %(name)s the role %(role)s"), name=user.username, role=role)
    return member


@transaction.atomic
def invite(manager: Membership, role: str) -> str:
    audit.record(manager, gettext_noop("Made an invitation for the role %(role)s"), role=role)
    return credentials.new_link(manager.project, role, created_by=manager.user)


def first_manager_link(project: Project) -> str | None:
    """While no manager can sign in, a link that makes one. It replaces any earlier one."""
    if credentials.a_manager_can_sign_in():
        return None
    Invitation.objects.filter(credentials.FOR_FIRST_MANAGER).delete()
    return credentials.new_link(project, Role.MANAGER)


@transaction.atomic
def password_link(manager: Membership, member: Membership) -> str:
    """Whoever holds the link holds the account, so the manager must already manage all of its projects."""
    if member.user.memberships.exclude(project__in=managed_by(manager.user)).exists():
        raise Refusal(
            _("This person also works in a project that you do not manage, so you cannot reset their password.")
        )
    Invitation.objects.filter(user=member.user).delete()
    audit.record(manager, gettext_noop("Made a password link for %(name)s"), name=member.user.username)
    return credentials.new_link(member.project, member.role, user=member.user, created_by=manager.user)


def use_link(link: Invitation, user: User) -> None:
    """Call it in the transaction that saves the user."""
    if not Invitation.objects.filter(pk=link.pk).delete()[0]:
        raise Refusal(_("This link has already been used."))
    member, joined = Membership.objects.get_or_create(project=link.project, user=user, defaults={"role": link.role})
    if joined:
        # A password link was made for the projects that the person had then.
        Invitation.objects.filter(user=user).delete()
        audit.record(member, gettext_noop("Joined with the role %(role)s"), role=link.role)


@transaction.atomic
def change_role(manager: Membership, member: Membership, role: str) -> None:
    if role != Role.MANAGER:
        _step_down(member)
    member.role = role
    member.save(update_fields=["role"])
    audit.record(manager, gettext_noop("Gave %(name)s the role %(role)s"), name=member.user.username, role=role)


@transaction.atomic
def remove(manager: Membership, member: Membership) -> None:
    """Their labels stay, under their name."""
    _step_down(member)
    Invitation.objects.filter(project=member.project, user=member.user).delete()
    audit.record(manager, gettext_noop("Removed %(name)s"), name=member.user.username)
    member.delete()


def managed_by(user: User) -> QuerySet[Project]:
    return Project.objects.filter(memberships__user=user, memberships__role=Role.MANAGER)


def _step_down(member: Membership) -> None:
    managers = Membership.objects.select_for_update().filter(project=member.project, role=Role.MANAGER)
    if list(managers) == [member]:
        raise Refusal(_("A project needs a manager. Make someone else one first."))
    Invitation.objects.filter(project=member.project, created_by=member.user).delete()
    Lease.objects.filter(user=member.user, text__project=member.project).delete()
