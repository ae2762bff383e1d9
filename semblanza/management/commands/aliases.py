from typing import Any

from django.core.management.base import CommandParser

from jobs import kinds
from labeling.intake import aliases, profiles, proposals
from labeling.models import Project
from semblanza.management.base import ProjectCommand


class Command(ProjectCommand):
    help = "Lists the names that may be one; merges them, undoes a merge or splits a namesake off."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--companies", action="store_true", help="--find and --merge concern companies")
        action = parser.add_mutually_exclusive_group()
        action.add_argument("--find", metavar="NAME", help="show ids by name")
        action.add_argument("--merge", nargs=2, type=int, metavar=("KEPT", "OTHER"))
        action.add_argument("--undo", type=int, metavar="MERGE")
        action.add_argument("--dismiss", type=int, metavar="PROPOSAL")
        action.add_argument("--split", nargs="+", type=int, metavar=("DIRECTOR", "BIOGRAPHY"))

    def run(self, project: Project, options: dict[str, Any]) -> dict[str, Any]:
        kind = "company" if options["companies"] else "director"
        if options["find"] is not None:
            return {"found": profiles.search(project, kind, options["find"])}
        if options["merge"]:
            return {"merge": aliases.merge(project, kind, *options["merge"]).pk}
        if options["undo"] is not None:
            aliases.unmerge(project, options["undo"])
            return {"undone": options["undo"]}
        if options["dismiss"] is not None:
            aliases.dismiss(project, options["dismiss"])
            return {"dismissed": options["dismiss"]}
        if options["split"]:
            return {"director": aliases.separate(project, options["split"][0], options["split"][1:]).pk}
        if not proposals.are_current(project):
            kinds.run_here(proposals.search.create(project.pk))
        return {
            "proposals": [
                {"id": row.pk, "kind": row.kind, "reason": row.reason}
                | {"entries": [{"id": entry.pk, "name": entry.name} for entry in row.entries]}
                for row in proposals.waiting(project).order_by("pk")
            ]
        }

    def describe(self, result: dict[str, Any]) -> str:
        if "found" in result:
            lines = [f"{_named(row)}  {', '.join(row['details'])} {row['years']}" for row in result["found"]]
        elif "proposals" in result:
            lines = [
                f"Proposal {row['id']} ({row['kind']}, {row['reason']}): {' | '.join(map(_named, row['entries']))}"
                for row in result["proposals"]
            ]
        else:
            lines = [f"{name.capitalize()} {number}." for name, number in result.items()]
        return "\n".join(lines) or "None."


def _named(entry: dict[str, Any]) -> str:
    return f"{entry['id']} {entry['name']}"
