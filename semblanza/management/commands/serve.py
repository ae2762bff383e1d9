import errno
import socket
from typing import Any

from django.conf import settings
from django.core.management.base import CommandParser

from jobs.errors import Refusal
from jobs.models import Queue, Worker
from labeling import people
from labeling.models import Project
from semblanza import supervisor
from semblanza.environment import network_addresses
from semblanza.management import arguments
from semblanza.management.base import ProjectCommand

EVERY_INTERFACE = ("0.0.0.0", "::")


class Command(ProjectCommand):
    help = "Runs the web server and two workers until Ctrl-C, and starts again any of them that dies."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--host", default="127.0.0.1", help="0.0.0.0 lets colleagues on your network in")
        parser.add_argument("--port", type=arguments.between(1, 65535), default=8000)
        parser.add_argument("--processes", type=arguments.between(1, 64), default=1, help="of the web server")
        parser.add_argument("--no-workers", action="store_true", help="when they run elsewhere")

    def run(self, project: Project, options: dict[str, Any]) -> dict[str, Any]:
        host, port = options["host"], options["port"]
        interface = _free_interface(host, port)
        reachable = _address_on_network() if host in EVERY_INTERFACE else f"[{host}]" if ":" in host else host
        url = settings.PUBLIC_URL or f"http://{reachable}:{port}"
        queues = [] if options["no_workers"] else [Queue.SHORT.value, Queue.TRAINING.value]
        commands = [["web", "--host", interface, "--port", str(port), "--processes", str(options["processes"])]]
        commands += [["worker", queue] for queue in queues]

        def announce() -> None:
            link = people.first_manager_link(project)
            news = {"url": url, "data": str(settings.DATA_DIR), "setup_link": link and url + link}
            self.report(news, options)

        supervisor.run(
            [[*command, "--project", project.slug] for command in commands],
            {"SEMBLANZA_URL": url},
            (interface, port),
            announce,
        )
        Worker.objects.filter(name__in=[f"{queue}@{socket.gethostname()}" for queue in queues]).delete()
        raise SystemExit

    def describe(self, result: dict[str, Any]) -> str:
        lines = [f"Semblanza is at {result['url']} and keeps its data in {result['data']}. Ctrl-C stops it."]
        if result["setup_link"]:
            lines += ["", "Open this link to create the first manager. It works once:", f"  {result['setup_link']}", ""]
        return "\n".join(lines)


def _free_interface(host: str, port: int) -> str:
    """Checked here, because the web server would share a port with another Semblanza without a word."""
    try:
        family, _type, _protocol, _name, address = socket.getaddrinfo(
            host, port, socket.AF_INET6 if ":" in host else socket.AF_INET
        )[0]
        with socket.create_server((host, port), family=family):
            return str(address[0])
    except OSError as error:
        advice = " Choose another with --port." if error.errno == errno.EADDRINUSE else ""
        raise Refusal(f"Cannot listen on {host}, port {port}: {error.strerror}.{advice}") from error


def _address_on_network() -> str:
    addresses = network_addresses()
    return addresses[0] if addresses else "127.0.0.1"
