"""`pages` and `endpoints` are mounted under a project's address."""

from django.urls import path

from labeling.api import corpus, jobs, projects, scoring, team
from labeling.intake import urls as intake
from labeling.views import accounts
from labeling.views import jobs as job_pages
from labeling.views import scoring as scoring_pages
from labeling.views import team as team_pages

site = [
    path("", accounts.home, name="home"),
    path("join/<str:secret>/", accounts.join, name="join"),
    path("account/", accounts.account, name="account"),
    path("account/tokens/<int:pk>/revoke/", accounts.revoke_token, name="revoke-token"),
    path("projects/", accounts.project_list, name="projects"),
    path("api/v1/projects/", projects.Projects.as_view(), name="api-projects"),
    path("api/v1/tokens/", projects.Tokens.as_view(), name="api-tokens"),
    path("api/v1/tokens/<int:pk>/", projects.OneToken.as_view(), name="api-token"),
]

pages = [
    path("score/", scoring_pages.desk_page, name="desk"),
    path("score/<int:pk>/", scoring_pages.desk_page, name="desk-biography"),
    path("score/finished/", scoring_pages.finished, name="finished"),
    path("biographies/", scoring_pages.biographies, name="biographies"),
    path("biographies/<int:pk>/", scoring_pages.biography, name="biography"),
    path("biographies/<int:pk>/earlier/", scoring_pages.earlier, name="earlier"),
    path("biographies/<int:pk>/similar/", scoring_pages.similar, name="similar"),
    path("biographies/<int:pk>/revisions/", scoring_pages.revisions, name="revisions"),
    path("biographies/<int:pk>/clear-flags/", scoring_pages.clear_flags, name="clear-flags"),
    path("biographies/<int:pk>/settle/", team_pages.settle, name="settle"),
    path("flags/", scoring_pages.flag_list, name="flags"),
    path("people/", team_pages.people_page, name="people"),
    path("people/<int:pk>/", team_pages.person, name="person"),
    path("people/links/<int:pk>/revoke/", team_pages.revoke_link, name="revoke-link"),
    path("agreement/", team_pages.agreement_page, name="agreement"),
    path("disagreements/", team_pages.disagreements, name="disagreements"),
    path("audit/", team_pages.audit_page, name="audit"),
    path("settings/", team_pages.settings_page, name="settings"),
    path("jobs/<int:pk>/", job_pages.job, name="job"),
    *intake.pages,
]

endpoints = [
    path("next/", scoring.Next.as_view(), name="api-next"),
    path("biographies/<int:pk>/label/", scoring.Label.as_view(), name="api-label"),
    path("", projects.Settings.as_view(), name="api-project"),
    path("queue/", scoring.Queue.as_view(), name="api-queue"),
    path("biographies/", corpus.Biographies.as_view(), name="api-biographies"),
    path("biographies/<int:pk>/", corpus.OneBiography.as_view(), name="api-biography"),
    path("biographies/<int:pk>/lease/", scoring.Lease.as_view(), name="api-lease"),
    path("biographies/<int:pk>/skip/", scoring.Skip.as_view(), name="api-skip"),
    path("biographies/<int:pk>/flag/", scoring.RaiseFlag.as_view(), name="api-flag"),
    path("biographies/<int:pk>/flags/", scoring.ClearFlags.as_view(), name="api-clear-flags"),
    path("biographies/<int:pk>/revisions/", scoring.Revisions.as_view(), name="api-revisions"),
    path("biographies/<int:pk>/labels/", corpus.AllLabels.as_view(), name="api-labels"),
    path("biographies/<int:pk>/precedents/", corpus.Precedents.as_view(), name="api-precedents"),
    path("biographies/<int:pk>/ruling/", team.Ruling.as_view(), name="api-ruling"),
    path("flags/", corpus.Flags.as_view(), name="api-flags"),
    path("members/", team.Members.as_view(), name="api-members"),
    path("members/<int:pk>/", team.OneMember.as_view(), name="api-member"),
    path("members/<int:pk>/password-link/", team.PasswordLink.as_view(), name="api-password-link"),
    path("invitations/", team.Invitations.as_view(), name="api-invitations"),
    path("invitations/<int:pk>/", team.OneInvitation.as_view(), name="api-invitation"),
    path("agreement/", team.Agreement.as_view(), name="api-agreement"),
    path("disagreements/", team.Disagreements.as_view(), name="api-disagreements"),
    path("events/", team.Events.as_view(), name="api-events"),
    path("jobs/", jobs.Jobs.as_view(), name="api-jobs"),
    path("jobs/<int:pk>/", jobs.OneJob.as_view(), name="api-job"),
    *intake.endpoints,
]
