from typing import Any

from labeling.intake import suspects
from labeling.models import Project
from semblanza.management.base import ProjectCommand


class Command(ProjectCommand):
    help = "Lists the entries that have fields swapped, are very short, were repaired or were empty."

    def run(self, project: Project, options: dict[str, Any]) -> dict[str, Any]:
        found = {
            kind: [
                {"id": row.pk, "file": row.source_file, "row": row.source_row, "page": row.source_page}
                | {"text": row.text.content, "original": row.original}
                for row in suspects.of_kind(project, kind).order_by("pk").iterator()
            ]
            for kind in suspects.KINDS
        }
        empty = [{name: note[name] for name in ("file", "row", "page")} for note in suspects.empty_rows(project)]
        return found | {"empty": empty}

    def describe(self, result: dict[str, Any]) -> str:
        lines = []
        for kind, rows in result.items():
            lines.append(f"{kind.capitalize()}: {len(rows):,}")
            for row in rows:
                place = f"row {row['row']}" if row["row"] else f"page {row['page']}"
                lines.append(f"  {row['file']}, {place}  {' '.join(row.get('text', '').split())[:60]}".rstrip())
        return "\n".join(lines)
