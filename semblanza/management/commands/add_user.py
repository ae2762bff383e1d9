from typing import Any

from django.conf import settings
from django.core.management.base import CommandParser

from labeling import credentials, people
from labeling.models import Project, Role
from semblanza.management.base import ProjectCommand


class Command(ProjectCommand):
    help = "Gives a person a role. Prints a token for the API, and a link with which they choose a password."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("name")
        parser.add_argument("--role", choices=Role.values, required=True)

    def run(self, project: Project, options: dict[str, Any]) -> dict[str, Any]:
        member = people.admit(project, options["name"], options["role"])
        link = credentials.new_link(project, member.role, user=member.user)
        return {
            "name": member.user.username,
            "role": member.role,
            "token": credentials.new_token(member.user, "add_user"),
            "link": (settings.PUBLIC_URL or "http://127.0.0.1:8000") + link,
        }
