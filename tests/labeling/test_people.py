from datetime import timedelta

import pytest
from django.contrib.auth.models import User
from django.utils import timezone, translation

from jobs.errors import Refusal
from labeling import audit, credentials, people, projects
from labeling.models import Invitation, Label, Membership, Token

PASSWORD = "un-caballo-correcto"
NEW = {"username": "nuria", "password1": PASSWORD, "password2": PASSWORD}


def test_invitation_works_once_and_gives_its_role(client, manager):
    link = people.invite(manager, "viewer")
    assert client.post(link, NEW).status_code == 302
    assert Membership.objects.get(user__username="nuria").role == "viewer"
    client.logout()
    assert client.post(link, NEW | {"username": "second"}).status_code == 404


def test_expired_invitation_is_refused(client, manager):
    link = people.invite(manager, "expert")
    Invitation.objects.update(expires_at=timezone.now() - timedelta(seconds=1))
    assert client.post(link, NEW).status_code == 404


def test_invitation_cannot_take_over_an_existing_name(client, manager, expert):
    client.post(people.invite(manager, "expert"), NEW | {"username": expert.user.username.upper()})
    assert not any(user.has_usable_password() for user in User.objects.all())


def test_someone_with_an_account_joins_without_a_new_one(browse, manager, outsider):
    browse(outsider).post(people.invite(manager, "expert"))
    assert outsider.user.memberships.get(project=manager.project).role == "expert"


def test_first_manager_link_is_offered_only_until_a_manager_can_sign_in(client, project):
    stale, link = people.first_manager_link(project), people.first_manager_link(project)
    assert client.get(stale).status_code == 404
    client.post(link, NEW)
    assert Membership.objects.get().role == "manager"
    assert people.first_manager_link(project) is None


def test_first_manager_link_dies_when_a_manager_arrives_another_way(client, project):
    link, member = people.first_manager_link(project), people.admit(project, "ana", "manager")
    assert client.get(link).status_code == 200
    member.user.set_password(PASSWORD)
    member.user.save()
    assert client.post(link, NEW).status_code == 404


def test_form_sent_after_signing_out_says_so_and_returns_to_its_page(client, manager):
    page = "http://testserver/p/default/people/"
    answer = client.post(f"/p/{manager.project.slug}/settings/", headers={"Referer": page}, follow=True)
    assert answer.context["next"] == page
    assert "was not saved" in answer.text


def test_audit_trail_names_roles_and_settings_in_the_readers_language(manager):
    people.invite(manager, "expert")
    projects.update(manager, overlap_share=10)
    with translation.override("es"):
        invited, changed = map(audit.describe, manager.project.events.order_by("pk"))
    assert "experto" in invited
    assert "dos expertos" in changed


def test_password_link_sets_a_new_password(client, manager, expert):
    client.post(people.password_link(manager, expert), {"new_password1": PASSWORD, "new_password2": PASSWORD})
    assert User.objects.get(pk=expert.user_id).check_password(PASSWORD)


def test_manager_cannot_reach_another_project_through_a_password_link(client, manager, expert, outsider, browse):
    early = people.password_link(manager, expert)
    browse(expert).post(people.invite(outsider, "manager"))
    assert client.get(early).status_code == 404
    with pytest.raises(Refusal, match="do not manage"):
        people.password_link(manager, expert)


def test_removed_person_keeps_their_labels_and_loses_access(api, manager, expert, add_biography):
    add_biography(scored={expert: [1] * 6})
    client = api(expert)
    people.remove(manager, expert)
    assert Label.objects.get().annotator.username == "elena"
    assert client.post("/api/v1/projects/default/next/").status_code == 404
    assert audit.describe(manager.project.events.last()) == "Removed elena"


def test_project_keeps_a_manager(manager):
    with pytest.raises(Refusal):
        people.change_role(manager, manager, "viewer")
    with pytest.raises(Refusal):
        people.remove(manager, manager)


def test_demoted_manager_s_invitations_stop_working(client, manager, expert):
    link = people.invite(manager, "manager")
    people.change_role(manager, expert, "manager")
    people.change_role(expert, manager, "viewer")
    assert client.get(link).status_code == 404


def test_token_is_stored_hashed_and_can_be_revoked(api, client, expert):
    made = api(expert).post("/api/v1/tokens/", {"name": "stata"}).json()
    header = {"Authorization": f"Token {made['token']}"}
    assert Token.objects.get(pk=made["id"]).digest == credentials.digest(made["token"]) != made["token"]
    assert client.delete(f"/api/v1/tokens/{made['id']}/", headers=header).status_code == 204
    assert client.get("/api/v1/tokens/", headers=header).status_code == 401


def test_guessing_passwords_is_throttled(client, expert, settings):
    expert.user.set_password(PASSWORD)
    expert.user.save()
    for _ in range(settings.AXES_FAILURE_LIMIT):
        client.post("/sign-in/", {"username": "elena", "password": "wrong"})
    assert client.post("/sign-in/", {"username": "elena", "password": PASSWORD}).status_code == 429
