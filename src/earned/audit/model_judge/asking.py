"""Asking a model about each candidate. Every turn is saved as it comes, so none is paid for twice."""

import sys
import threading
from collections import Counter, deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

import msgspec

from earned.audit.bundle import Bundle
from earned.audit.model_judge.backends import Chat, Model
from earned.audit.model_judge.order import Audited, riskiest_first
from earned.audit.model_judge.prompt import INSTRUCTIONS, opening
from earned.audit.model_judge.replay import STALE, audit_by_model, is_for_model
from earned.audit.model_judge.saved import (
    Conversation,
    Fault,
    Prompt,
    Row,
    Settings,
    Turn,
    append_row,
    candidate_id,
    folder_in,
    load_conversations,
)
from earned.audit.model_judge.turns import take_turn
from earned.audit.record import Candidate
from earned.audit.run import RunAudit, audit_run
from earned.errors import UserError, notify
from earned.io.hashes import sha256_text, sha256_value
from earned.ledger.terminal import printable
from earned.models import store
from earned.models.advice import every_call_failed
from earned.models.endpoint import CallError, Stopped, call_pool
from earned.study import layout

MAX_FAULTS_BEFORE_AN_ANSWER = 5
_RUNS_PER_WORKER = 4
"""How many runs may wait in memory behind a slow one."""


@dataclass(frozen=True)
class Limits:
    reads: int
    turns: int
    """Both for each candidate."""
    calls: int | None = None
    """For the whole audit."""
    concurrency: int = 1
    """Conversations under way at once."""


@contextmanager
def model_judge(model: Model, limits: Limits, root: Path, *, save: bool) -> Iterator["ModelJudge"]:
    """Open a judge, which asks only what the study has not saved.

    Args:
        model: The model to ask. It is opened at the first question.
        limits: The bounds on reads, turns and calls.
        root: The study whose saved judgements are used.
        save: Whether to add each new turn to them.

    Yields:
        The judge. Call it with a bundle, or give many to its `audit_all`.

    Raises:
        UserError: Calls were made and none got an answer.
    """
    settings = Settings(model.name, model.request, limits.reads, limits.turns, sha256_text(INSTRUCTIONS))
    with ExitStack() as stack:
        if save:
            try:
                stack.enter_context(store.holding(root, ".judgements"))
            except UserError as error:
                raise UserError("another audit is saving judgements here", mend=error.mend) from None
        judge = ModelJudge(settings, cache(lambda: stack.enter_context(model.open())), limits, root, save)
        try:
            yield judge
        finally:
            if judge.counts:
                _show(judge.account())
        if judge.counts["calls"] and not judge.counts["turns"]:
            raise every_call_failed(judge.counts["calls"], judge.last_error)


@dataclass
class _Asked:
    """A run whose conversations have been started."""

    bundle: Bundle | None
    by_rules: RunAudit
    held: list[Conversation]
    futures: list[Future[None]] = field(default_factory=list)

    def result(self) -> Audited:
        for future in self.futures:
            future.result()
        return self.bundle, audit_by_model(
            self.bundle, self.by_rules, self.held
        ) if self.bundle else self.by_rules


@dataclass
class ModelJudge:
    """One model's audit of any number of runs, with the count of what it has used."""

    settings: Settings
    chat: Callable[[], Chat]
    limits: Limits
    root: Path
    save: bool
    counts: Counter[str] = field(default_factory=Counter)
    last_error: str = ""
    _unsaved: list[tuple[str, Row]] = field(default_factory=list)
    _names: set[str] = field(default_factory=set)
    _lock: threading.Lock = field(default_factory=threading.Lock)
    _stopped: threading.Event = field(default_factory=threading.Event)

    def __call__(self, bundle: Bundle) -> RunAudit:
        [(_, audit)] = self.audit_all([bundle])
        return audit

    def audit_all(self, items: Iterable[Bundle | RunAudit]) -> Generator[Audited, None, None]:
        """Each run's bundle and result. With a limit on calls, the riskiest runs are asked about first."""
        runs: Iterable[Audited] = (
            (item, audit_run(item)) if isinstance(item, Bundle) else (None, item) for item in items
        )
        waiting: deque[_Asked] = deque()
        active: set[Future[None]] = set()
        with call_pool(self.limits.concurrency) as pool:
            try:
                for bundle, by_rules in riskiest_first(runs) if self.limits.calls else runs:
                    waiting.append(self._start(bundle, by_rules, pool, active))
                    if len(waiting) > _RUNS_PER_WORKER * self.limits.concurrency:
                        yield waiting.popleft().result()
                yield from (each.result() for each in waiting)
            except BaseException:
                self._stopped.set()  # The calls under way are paid for, so they end and are saved.
                if active:
                    self.chat().stop()
                raise

    def conversations(self, bundle: Bundle, by_rules: RunAudit) -> list[Conversation]:
        """One for each candidate: as far as it is saved, or new."""
        saved = load_conversations(self.root, bundle)
        if saved and all(each.prompt.bundle_sha256 != by_rules.sha256 for each in saved):
            notify(printable(f"{bundle.name}: {STALE}"))
        known = {each.prompt.conversation: each for each in saved}
        prompts = (
            self._prompt(bundle, e.candidate) for e in by_rules.judgements if is_for_model(e.candidate)
        )
        return [known.get(prompt.conversation) or Conversation(prompt) for prompt in prompts]

    def _prompt(self, bundle: Bundle, candidate: Candidate) -> Prompt:
        run, digest, about = bundle.name, bundle.sha256, candidate_id(candidate)
        key = sha256_value([ascii(run), digest, about, msgspec.to_builtins(self.settings)])[:16]
        messages = opening(bundle, candidate, self.settings.max_reads, self.settings.max_turns)
        return Prompt(key, run, folder_in(self.root, bundle), digest, about, self.settings, messages)

    def _start(
        self, bundle: Bundle | None, by_rules: RunAudit, pool: ThreadPoolExecutor, active: set[Future[None]]
    ) -> _Asked:
        if bundle is None:
            return _Asked(None, by_rules, [])
        if bundle.name in self._names:
            wait(active)  # A copy of a run has the same conversations, and must find them saved.
        self._names.add(bundle.name)
        asked = _Asked(bundle, by_rules, self.conversations(bundle, by_rules))
        for each in asked.held:
            while active and not each.is_over and not self._has_room(len(active)):
                for done in wait(active, return_when=FIRST_COMPLETED).done:
                    active.remove(done)
                    done.result()
            if each.is_over or self.counts["started"] == self.limits.calls:
                self._count("replayed" if each.is_over else "open")
            else:
                future = pool.submit(self._converse, self.chat(), bundle, each)
                asked.futures.append(future)
                active.add(future)
        return asked

    def _has_room(self, active: int) -> bool:
        """Calls overlap once the model has answered, and while the budget lets every earlier one finish."""
        budget, turns = self.limits.calls, self.limits.turns
        can_pay = budget is None or budget - self.counts["started"] > active * turns
        return active < self.limits.concurrency and self.counts["turns"] > 0 and can_pay

    def _converse(self, chat: Chat, bundle: Bundle, conversation: Conversation) -> None:
        """Go on until the model answers, a call fails or no call is left."""
        key = conversation.prompt.conversation
        while not conversation.is_over and self._take_call():
            try:
                turn = take_turn(bundle, conversation, chat.reply(conversation.messages), chat.facts)
            except Stopped:
                break
            except CallError as error:
                self._keep(conversation, Fault(key, str(error)))
                break
            self._keep(conversation, turn)
        self._count("answered" if conversation.is_over else "open")
        outcome = "answered" if conversation.is_over else conversation.error or "stopped"
        _show(f"{bundle.name}, {conversation.prompt.candidate.rpartition(' (')[0]}: {outcome}. {self._use()}")
        if self.counts["calls"] >= MAX_FAULTS_BEFORE_AN_ANSWER and not self.counts["turns"]:
            raise every_call_failed(self.counts["calls"], self.last_error)

    def _take_call(self) -> bool:
        with self._lock:
            is_left = self.counts["started"] != self.limits.calls and not self._stopped.is_set()
            self.counts["started"] += is_left
            return is_left

    def _count(self, name: str) -> None:
        with self._lock:
            self.counts[name] += 1

    def _keep(self, conversation: Conversation, row: Turn | Fault) -> None:
        """Faults are saved once the model has answered: one that never does leaves the study as it was."""
        with self._lock:
            rows = (row,) if conversation.turns or conversation.error else (conversation.prompt, row)
            self._unsaved += [(conversation.prompt.run, each) for each in rows if self.save]
            conversation.add(row)
            self.counts.update(calls=1)
            self.last_error = conversation.error or self.last_error
            if isinstance(row, Turn):
                used = {"in": row.prompt_tokens or 0, "out": row.completion_tokens or 0}
                self.counts.update(used, turns=1, uncounted=row.completion_tokens is None)
            while self.counts["turns"] and self._unsaved:
                append_row(self.root, *self._unsaved.pop(0))

    def _use(self) -> str:
        counts = self.counts
        uncounted = f" Replies with no token counts: {counts['uncounted']:,}." if counts["uncounted"] else ""
        return f"Calls: {counts['calls']:,}. Tokens: {counts['in']:,} in, {counts['out']:,} out.{uncounted}"

    def account(self) -> str:
        """What was asked and used, and how to go on."""
        counts = self.counts
        parts = [
            f"{self.settings.model}: candidates answered: {counts['answered']:,}; "
            f"replayed: {counts['replayed']:,}; still open: {counts['open']:,}. {self._use()}"
        ]
        if counts["turns"]:
            parts.append(f"Saved in {layout.JUDGEMENTS}." if self.save else "Nothing is kept without --save.")
        if counts["open"] and self.save:
            parts.append("Run the same command to go on.")
        return " ".join(parts)


def _show(line: str) -> None:
    sys.stderr.write(f"{printable(line)}\n")
