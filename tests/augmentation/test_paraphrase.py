import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from augmentation import paraphrase as module
from augmentation.methods import UnusableAnswer
from augmentation.paraphrase import Endpoint, paraphrase
from jobs.errors import Refusal

SILENCE, HANG_UP = object(), object()


def completion(content, finish_reason="stop"):
    return 200, {"choices": [{"message": {"role": "assistant", "content": content}, "finish_reason": finish_reason}]}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append({"path": self.path, "key": self.headers["Authorization"], **body})
        answer = self.server.answers.pop(0) if len(self.server.answers) > 1 else self.server.answers[0]
        if answer is SILENCE:
            self.server.finished.wait()
        if answer in (SILENCE, HANG_UP):
            return
        status, content = answer
        self.send_response(status)
        self.send_header("Content-Type", "text/html" if isinstance(content, str) else "application/json")
        self.send_header("Retry-After-Ms", "1")
        self.send_header("Location", "/elsewhere")
        self.end_headers()
        self.wfile.write((content if isinstance(content, str) else json.dumps(content)).encode())

    def log_message(self, *arguments):
        pass


@pytest.fixture
def server():
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.answers, server.finished = [], [completion("Letrada.")], threading.Event()
        server.endpoint = Endpoint(f"http://127.0.0.1:{server.server_port}/v1", "small", "secret")
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.finished.set()
        server.shutdown()


def test_text_model_seed_and_key_reach_the_server(server):
    assert paraphrase(server.endpoint, "Abogada.", 7) == "Letrada."
    [request] = server.requests
    assert (request["path"], request["key"]) == ("/v1/chat/completions", "Bearer secret")
    assert (request["model"], request["seed"], request["messages"][-1]["content"]) == ("small", 7, "Abogada.")


def test_key_in_the_environment_is_not_sent_to_a_server_without_one(server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "for-another-service")
    paraphrase(Endpoint(server.endpoint.url, "small"), "Abogada.", 0)
    assert "for-another-service" not in server.requests[0]["key"]


def test_key_is_not_printed(server):
    assert "secret" not in repr(server.endpoint)


def test_reasoning_is_left_out(server):
    server.answers = [completion("<think>A lawyer.</think>\n Letrada. ")]
    assert paraphrase(server.endpoint, "Abogada.", 0) == "Letrada."


def test_busy_server_is_asked_again(server):
    server.answers = [(429, {}), (503, {}), completion("Letrada.")]
    assert paraphrase(server.endpoint, "Abogada.", 0) == "Letrada."


@pytest.mark.parametrize(
    ("answer", "message", "attempts"),
    [
        ((500, {"error": {"message": "out of memory"}}), "status 500. out of memory", 3),
        ((400, "<p>a private page</p>"), r"status 400\.$", 1),
        ((401, {}), "refused the API key", 1),
        ((404, {}), "no model named 'small'", 1),
        ((307, {}), "status 307", 1),
        ((200, "<p>Welcome</p>"), "not a chat completion", 1),
        ((200, {"choices": []}), "not a chat completion", 1),
    ],
)
def test_failure_is_explained_and_retried_only_when_it_may_pass(server, answer, message, attempts):
    server.answers = [answer]
    with pytest.raises(Refusal, match=message):
        paraphrase(server.endpoint, "Abogada.", 0)
    assert len(server.requests) == attempts


@pytest.mark.parametrize("answer", [completion(None), completion(" "), completion("Letrada de", "length")])
def test_empty_or_unfinished_answer_is_not_a_paraphrase(server, answer):
    server.answers = [answer]
    with pytest.raises(UnusableAnswer):
        paraphrase(server.endpoint, "Abogada.", 0)


@pytest.mark.parametrize(("answer", "seconds", "message"), [(SILENCE, 0.05, "in time"), (HANG_UP, 60, "be reached")])
def test_server_that_does_not_answer_is_given_up_on(server, monkeypatch, answer, seconds, message):
    monkeypatch.setattr(module, "ANSWER_SECONDS", seconds)
    monkeypatch.setattr(module, "RETRIES", 0)
    server.answers = [answer]
    with pytest.raises(Refusal, match=message):
        paraphrase(server.endpoint, "Abogada.", 0)


@pytest.mark.parametrize("template", ["127.0.0.1:{port}/v1", "ftp://127.0.0.1:{port}", "http://127.0.0.1:{port}x"])
def test_malformed_address_is_refused(server, template):
    with pytest.raises(Refusal, match="should look like"):
        paraphrase(Endpoint(template.format(port=server.server_port), "small"), "Abogada.", 0)


def test_mistyped_key_is_refused_before_anything_is_sent(server):
    with pytest.raises(Refusal, match="Paste it again"):
        paraphrase(Endpoint(server.endpoint.url, "small", "“secret”"), "Abogada.", 0)
    assert server.requests == []
