import json
import re
import subprocess
import sys
import threading
from contextlib import ExitStack
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qs, urlencode, urlsplit

import pytest
import requests
import yaml

from tests.install import Install, answers, free_port, wait_for
from tests.programs import program
from tests.services import Postgres, Redis, listens
from tests.system.conftest import SCORES, write_corpus

ROOT = Path(__file__).parents[2]
SERVICES = yaml.safe_load((ROOT / "docker-compose.yml").read_text())["services"]
ACCOUNT = {"username": "marta", "password1": "un-caballo-correcto", "password2": "un-caballo-correcto"}


def submit(session, url, fields=None, page=None, **options):
    """Posts a form as a browser would."""
    session.get(page or url, **options)
    data = {"csrfmiddlewaretoken": session.cookies["csrftoken"], **(fields or {})}
    return session.post(url, data, headers={"Origin": "{}://{}".format(*urlsplit(url))}, **options)


def test_only_the_web_port_is_published_and_every_server_has_a_health_check():
    assert [name for name, service in SERVICES.items() if "ports" in service] == ["web"]
    assert [name for name, service in SERVICES.items() if "healthcheck" not in service] == ["secrets"]


def test_compose_s_own_commands_run_the_whole_loop_on_postgresql_and_redis(new_install, tmp_path):
    database_port, redis_port, install = free_port(), free_port(), new_install()
    places = {
        "/secrets": tmp_path,
        "database:5432": f"127.0.0.1:{database_port}",
        "redis:6379": f"127.0.0.1:{redis_port}",
    }
    places |= {"make-secrets.sh": ROOT / "deploy/make-secrets.sh", "0.0.0.0": "127.0.0.1", "8000": install.port}

    def here(words):
        return [re.sub("|".join(map(re.escape, places)), lambda found: str(places[found[0]]), word) for word in words]

    subprocess.run(here(SERVICES["secrets"]["command"]), check=True)
    files = {name: path for name, path in SERVICES["web"]["environment"].items() if name.endswith("_FILE")}
    install.environment |= dict(zip(files, here(files.values()), strict=True))
    with ExitStack() as stack:
        stack.enter_context(Postgres((tmp_path / "postgres-password").read_text(), database_port))
        stack.enter_context(Redis(*here(SERVICES["redis"]["command"][1:]), port=redis_port))
        for name in ("web", "worker-short", "worker-training"):
            process = stack.enter_context(install.spawn(*here(SERVICES[name]["command"][1:])))
            stack.callback(process.terminate if name == "web" else process.kill)
        wait_for(lambda: answers(f"{install.url}/healthz"))
        assert subprocess.run([sys.executable, *here(SERVICES["web"]["healthcheck"]["test"][2:])]).returncode == 0
        wait_for(lambda: install.attempt(*SERVICES["worker-short"]["healthcheck"]["test"][2:]).returncode == 0)
        assert install.attempt(*SERVICES["worker-gpu"]["healthcheck"]["test"][2:]).returncode == 1

        api = install.api("maria", "manager")
        api.patch("", json={"retrain_every": 0})
        install.command("import_bios", write_corpus(tmp_path / "bios.csv"))
        card = api.put(f"biographies/{api.post('next/').json()['id']}/label/?next=1", json={"scores": SCORES}).json()[
            "next"
        ]
        api.finished(api.post("batches/", json={"count": 3}).json()["job"])
        api.put(
            f"samples/{api.post('samples/next/').json()['id']}/verdict/",
            json={"revision": 1, "coherent": True, "scores_fit": True},
        )
        api.finished(api.post("runs/", json={}).json()["job"])
        assert [(run["active"], run["samples"]) for run in api.get("runs/").json()["results"]] == [(True, 1)]
        assert wait_for(lambda: api.get(f"biographies/{card['id']}/explanation/").json().get("version")) == 1
        status = api.get("status/").json()
        assert (status["database"], status["broker"], len(status["workers"]), status["failed"]) == (
            "PostgreSQL",
            "redis",
            2,
            [],
        )


def test_one_public_url_makes_it_work_behind_nginx(new_install, tmp_path):
    port, certificate = free_port(), str(tmp_path / "certificate.pem")
    install = new_install(SEMBLANZA_URL=f"https://localhost:{port}")
    names = ["-subj", "/CN=localhost", "-addext", "subjectAltName=DNS:localhost"]
    keys = ["-newkey", "rsa:2048", "-nodes", "-keyout", tmp_path / "key.pem", "-out", certificate]
    subprocess.run([program("openssl"), "req", "-x509", *names, *keys], check=True, capture_output=True)
    server = (ROOT / "deploy/nginx.conf").read_text().replace("/etc/ssl/semblanza", str(tmp_path))
    server = server.replace("8000", str(install.port)).replace("listen 443", f"listen 127.0.0.1:{port}")
    folders = "".join(f"{kind}_temp_path {tmp_path};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    (tmp_path / "nginx.conf").write_text(
        f"daemon off; pid pid; events {{}} http {{ access_log off; {folders}\n{server} }}"
    )
    with ExitStack() as stack:
        announced = stack.enter_context(install.serving("--no-workers"))
        nginx = stack.enter_context(
            subprocess.Popen([program("nginx"), "-p", tmp_path, "-c", "nginx.conf", "-e", "stderr"])
        )
        stack.callback(nginx.terminate)
        wait_for(lambda: listens(port))
        session = requests.Session()
        welcome = submit(session, announced["setup_link"], ACCOUNT, verify=certificate)
    assert (welcome.url, welcome.status_code) == (f"https://localhost:{port}/p/default/score/", 200)
    assert all(cookie.secure for cookie in session.cookies)
    assert "Strict-Transport-Security" in welcome.headers
    assert "unsafe" not in welcome.headers["Content-Security-Policy"]


@pytest.mark.skipif(sys.platform != "linux", reason="uses a second loopback address")
def test_colleagues_join_at_the_address_that_the_server_was_given(new_install):
    install = new_install()
    install.url = f"http://127.0.0.2:{install.port}"
    manager = install.api("maria", "manager")
    with install.serving("--host", "127.0.0.2", "--no-workers"):
        for name in ("elena", "carlos"):
            link = manager.post("invitations/", json={"role": "expert"}).json()["link"]
            assert (
                submit(requests.Session(), link, ACCOUNT | {"username": name}).url == f"{install.url}/p/default/score/"
            )
        assert requests.get(f"{install.url}/healthz", headers={"Host": "elsewhere.example"}).status_code == 400


class Provider(BaseHTTPRequestHandler):
    """An OpenID Connect provider that vouches for anyone as "marta"."""

    def do_GET(self):
        address, origin = urlsplit(self.path), f"http://127.0.0.1:{self.server.server_port}"
        query = {name: values[0] for name, values in parse_qs(address.query).items()}
        endpoints = {f"{name}_endpoint": f"{origin}/{name}" for name in ("authorization", "token", "userinfo")}
        answer = {
            "/token": {"access_token": "token", "token_type": "Bearer"},
            "/userinfo": {"sub": "42", "preferred_username": "marta", "email": "marta@example.org"},
        }.get(address.path, {"issuer": origin, **endpoints})
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.send_response(302 if "redirect_uri" in query else 200)
        self.send_header(
            "Location", f"{query.get('redirect_uri')}?{urlencode({'code': 'c', 'state': query.get('state')})}"
        )
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(answer).encode())

    do_POST = do_GET


def test_openid_connect_signs_in_but_only_an_invitation_opens_a_project(new_install):
    with ThreadingHTTPServer(("127.0.0.1", 0), Provider) as provider:
        threading.Thread(target=provider.serve_forever, daemon=True).start()
        issuer = f"http://127.0.0.1:{provider.server_port}"
        install = new_install(
            SEMBLANZA_OIDC_ISSUER=issuer, SEMBLANZA_OIDC_CLIENT_ID="id", SEMBLANZA_OIDC_SECRET="secret"
        )
        namesake, session = install.api("marta", "manager"), requests.Session()
        with install.serving("--no-workers"):
            link = re.search(r'href="(/sign-in/oidc/[^"]+)"', session.get(f"{install.url}/sign-in/").text)[1]
            assert "You are in no project" in session.get(install.url + link).text
            joined = submit(session, namesake.post("invitations/", json={"role": "viewer"}).json()["link"])
            assert joined.url.endswith("/p/default/biographies/")
            assert [row["role"] for row in namesake.get("members/").json()["results"]] == ["manager", "viewer"]
        provider.shutdown()


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_installed_package_serves_the_demo_outside_the_checkout(source, tmp_path, tiny_encoder_folder):
    pip, package = [sys.executable, "-m", "pip", "--quiet"], f"git+{ROOT.as_uri()}"
    if source == "wheel":
        subprocess.run([*pip, "wheel", "--no-deps", "--wheel-dir", tmp_path, ROOT], check=True)
        [package] = tmp_path.glob("*.whl")
    elif program("git") and not (ROOT / ".git").exists():
        pytest.skip("this copy is not a git checkout")
    subprocess.run([*pip, "install", "--no-deps", "--target", tmp_path / "site", package], check=True)
    command = [sys.executable, str(tmp_path / "site/bin/semblanza")]
    install = Install(tmp_path / "home", command, PYTHONPATH=tmp_path / "site", SEMBLANZA_ENCODER=tiny_encoder_folder)
    session, demo = requests.Session(), f"{install.url}/p/demo"
    session.headers["Accept-Language"] = "es"
    with install.serving() as announced:
        welcome = submit(session, announced["setup_link"], ACCOUNT)
        desk = submit(session, f"{install.url}/p/default/imports/demo/", page=welcome.url)
        assert (desk.url, "Guardar y seguir" in desk.text) == (f"{demo}/score/", True)
        assert all(session.get(install.url + path).ok for path in re.findall(r'"(/static/[^"]+)"', desk.text))
        wait_for(lambda: "<svg" in session.get(f"{demo}/biographies/1/explanation/").text, 300, every=0.5)
