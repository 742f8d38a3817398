"""A chat client for any OpenAI-compatible server, with retries. Threads may share one.

    with ChatClient(Endpoint("http://localhost:11434/v1", "llama3.2")) as client:
        completion = client.complete([{"role": "user", "content": "Hello"}])

The SDK's own retries are off: they miss errors inside a good status, and one thread cannot hold back another.
"""

import os
import random
import re
import signal
import threading
import time
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from typing import Any, Self
from urllib.parse import urlsplit

from earned.errors import UserError, notify
from earned.models.advice import asked_wait, context_warning, mend_for
from earned.models.chat import REASONING_FIELDS, Completion, Failure, read_error, read_response

KEY_VARIABLES = {
    "api.openai.com": "OPENAI_API_KEY",
    "api.anthropic.com": "ANTHROPIC_API_KEY",
    "generativelanguage.googleapis.com": "GEMINI_API_KEY",
    "openrouter.ai": "OPENROUTER_API_KEY",
}
"""A provider's key goes to that provider alone, unless the user names the variable."""
LONGEST_WAIT = 600
_LONGEST_BACK_OFF = 60
_PROBLEM_LENGTH = 300


class CallError(Exception):
    """One request got no answer, after any retries. Others may still succeed."""


class Stopped(Exception):
    """The client was stopped, or has reached its limit on calls."""


@dataclass(frozen=True)
class Endpoint:
    """A model on a server, and how to call it."""

    base_url: str
    model: str
    key_env: str | None = None
    """The environment variable that holds the key. By default, the provider's usual one, or no key."""
    max_tokens: int = 4096
    temperature: float | None = None
    extra: Mapping[str, object] = field(default_factory=dict)
    """Further fields of each request, such as `reasoning_effort`."""
    timeout: float = 120
    retries: int = 5
    back_off: float = 1
    """Seconds before the first retry. They double with each one."""
    max_calls: int | None = None
    """The most requests to send, retries included."""

    def __post_init__(self) -> None:
        try:
            url = urlsplit(self.base_url)
            is_address = url.scheme in ("http", "https") and bool(url.hostname) and url.port != 0
        except ValueError:
            is_address = False
        if not is_address or re.search(r"\s", self.base_url):
            raise UserError("the base URL is not an address", mend="Write it as http://localhost:11434/v1.")
        if "@" in url.netloc or url.query:
            mend = "It is stored with each reply, so put a key in a variable and name that with --key-env."
            raise UserError("the base URL holds a password or a query", mend=mend)


def read_key(endpoint: Endpoint) -> str:
    """The key from the environment, or nothing for a server that needs none."""
    name = endpoint.key_env or KEY_VARIABLES.get(urlsplit(endpoint.base_url).hostname or "")
    if name is None:
        return ""
    key = os.environ.get(name, "").strip()
    if not key and not re.fullmatch(r"[A-Z_][A-Z0-9_]*", name):  # perhaps the key itself, so do not repeat it
        raise UserError("--key-env names no variable that is set", mend="Give the name, not the key itself.")
    if not key:
        raise UserError(f"{name} is not set", mend="Put the provider's key in it.")
    if not re.fullmatch(r"[!-~]+", key):
        raise UserError(f"{name} holds a space or a letter that no key has", mend="Copy the key again.")
    return key


def call_pool(concurrency: int) -> ThreadPoolExecutor:
    """Threads to make calls in, such that Ctrl-C ends a wait for one of them."""
    # Loading Polars sets a handler under which an interrupted wait starts again.
    signal.siginterrupt(signal.SIGINT, True)
    return ThreadPoolExecutor(concurrency)


class ChatClient:
    """Calls one endpoint. `calls` counts the requests sent."""

    def __init__(self, endpoint: Endpoint) -> None:
        try:
            import openai
        except ImportError:
            mend = "Install earned's `openai` extra: `pip install openai`."
            raise UserError("asking a server needs the openai package", mend=mend) from None
        self.endpoint, self.calls = endpoint, 0
        self._key = read_key(endpoint)
        self._sdk = openai.OpenAI(
            base_url=endpoint.base_url, api_key=self._key or "none", timeout=endpoint.timeout, max_retries=0
        )
        self._lock, self._stopped, self._quiet_until = threading.Lock(), threading.Event(), 0.0
        # Ollama ignores `max_completion_tokens` in silence, whereas OpenAI says when it wants that name.
        self._cap_name, self._takes_seed = "max_tokens", True
        self._unwanted: frozenset[str] = frozenset()
        self._warnings: set[str] = set()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()
        self._sdk.close()

    def stop(self) -> None:
        """Send nothing more. Requests that are under way still return."""
        self._stopped.set()

    def complete(
        self,
        messages: Sequence[Mapping[str, Any]],
        *,
        tools: Sequence[Mapping[str, Any]] = (),
        seed: int | None = None,
    ) -> Completion:
        """The model's next turn. Raises `CallError`, `Stopped`, or `UserError` if no call can succeed."""
        retries, problem = 0, ""
        while self._take_turn():
            request = self._request(messages, tools, seed)
            outcome, wait = self._send(request)
            if isinstance(outcome, Completion):
                self._warn(
                    context_warning(self.endpoint.base_url, self.endpoint.max_tokens, messages, outcome)
                )
                return replace(outcome, seed=request.get("seed"))
            problem = "".join(filter(str.isprintable, " ".join(outcome.problem.split())))[:_PROBLEM_LENGTH]
            if outcome.kind in ("request", "settings") and self._adapt(request, outcome.problem):
                continue
            if outcome.kind in ("account", "settings") or (wait or 0) > LONGEST_WAIT:
                self.stop()
                raise UserError(f"{self.endpoint.base_url} answered {problem}", mend=mend_for(outcome, wait))
            with self._lock:
                self._quiet_until = max(self._quiet_until, time.monotonic() + (wait or 0))
            if outcome.kind == "request" or retries == self.endpoint.retries:
                raise CallError(problem)
            if not wait:
                longest = min(self.endpoint.back_off * 2 ** min(retries, 20), _LONGEST_BACK_OFF)
                self._stopped.wait(random.uniform(longest / 2, longest))
            retries += 1
        raise CallError(problem) if problem else Stopped()

    def _request(
        self, messages: Sequence[Mapping[str, Any]], tools: Sequence[Mapping[str, Any]], seed: int | None
    ) -> dict[str, Any]:
        fields = {
            "model": self.endpoint.model,
            "messages": [
                {name: each[name] for name in each if name not in self._unwanted} for each in messages
            ],
            "tools": list(tools) or None,
            "temperature": self.endpoint.temperature,
            "seed": seed if self._takes_seed else None,
            self._cap_name: self.endpoint.max_tokens,
        }
        return {name: value for name, value in fields.items() if value is not None}

    def _adapt(self, request: Mapping[str, Any], problem: str) -> bool:
        """Learn from a rejected request what the server takes. True if the next will differ."""
        with self._lock:
            if "max_tokens" in request and "max_completion_tokens" in problem:
                self._cap_name = "max_completion_tokens"
                return True
            if "seed" in request and re.search(r"\bseed\b", problem):
                if self._takes_seed:
                    notify("the server takes no seed, so none is sent or recorded")
                self._takes_seed = False
                return True
            sent_back = {name for each in request["messages"] for name in each if name in REASONING_FIELDS}
            refused = {name for name in sent_back if re.search(rf"\b{name}\b", problem)}
            if refused and not re.search("missing|passed back", problem):
                self._unwanted |= refused
                return True
        return False

    def _warn(self, warning: str | None) -> None:
        """Tell the user once."""
        with self._lock:
            if warning and warning not in self._warnings:
                self._warnings.add(warning)
                notify(warning)

    def _take_turn(self) -> bool:
        """Wait out a `Retry-After` that any thread was given, and count the call. False if none is left."""
        while not self._stopped.wait(max(0, self._quiet_until - time.monotonic())):
            with self._lock:
                if self.calls == self.endpoint.max_calls:
                    break
                if time.monotonic() >= self._quiet_until:
                    self.calls += 1
                    return True
        return False

    def _send(self, request: dict[str, Any]) -> tuple[Completion | Failure, float | None]:
        """What one request gave, and how long the server asks us to wait."""
        import openai

        create = self._sdk.chat.completions.with_streaming_response.create
        deadline, body = time.monotonic() + self.endpoint.timeout, b""
        try:
            with create(**request, extra_body=dict(self.endpoint.extra)) as response:
                try:
                    # The SDK's timeout is for each read, so a trickle of keep-alive blanks would outlast it.
                    for chunk in response.iter_bytes():
                        body += chunk
                        if time.monotonic() > deadline:
                            raise TimeoutError("timed out")
                except Exception as error:  # the HTTP library's errors, which the SDK does not wrap here
                    return Failure("passing", f"the response broke off: {error}"), None
        except openai.APIStatusError as error:
            said = self._without_key(error.response.content).decode(errors="replace")
            wait = asked_wait(error.response.headers, said)
            return read_error(error.status_code, said, asks_to_wait=wait is not None), wait
        except openai.APITimeoutError:
            return Failure("passing", f"no response in {self.endpoint.timeout:g} seconds"), None
        except openai.APIConnectionError as error:
            return Failure("passing", f"no connection: {error.__cause__ or error}"), None
        outcome = read_response(self._without_key(body))
        return outcome, asked_wait({}, body.decode(errors="replace")) if isinstance(
            outcome, Failure
        ) else None

    def _without_key(self, body: bytes) -> bytes:
        """Some servers repeat the key. A short one is a stand-in such as `ollama`, and may be a real word."""
        if len(self._key) < 12:
            return body
        key = self._key.encode()
        return body.replace(key, b"[key]").replace(key.replace(b"/", rb"\/"), b"[key]")
