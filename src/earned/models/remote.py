"""The back end for a model behind an OpenAI-compatible server.

`endpoint.py` has the retries and the changes that a rejected request leads to, and `chat.py` sorts the
responses. Their cases for hosted providers follow those providers' documentation and reported error messages.
"""

from collections.abc import Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from functools import partial
from itertools import islice

from earned.errors import UserError, notify
from earned.models.endpoint import CallError, ChatClient, Endpoint, Stopped, call_pool
from earned.models.questions import Answer, Answers, Backend, Question

MAX_FAILURES_IN_A_ROW = 8


def open_remote(endpoint: Endpoint, concurrency: int) -> Backend:
    return Backend(partial(_ask, endpoint, concurrency), {"base_url": endpoint.base_url})


def _ask(endpoint: Endpoint, concurrency: int, questions: Sequence[Question]) -> Answers:
    """Whatever stops the asking, the calls under way are paid for, so their answers are still yielded."""
    waiting = iter(questions)
    under_way: dict[Future[Answer], Question] = {}
    reason_to_stop: BaseException | None = None
    width, failures = 1, 0  # The first call goes alone, so that a bad key costs one.
    with call_pool(concurrency) as pool, ChatClient(endpoint) as client:
        while True:
            for question in islice(waiting, 0 if reason_to_stop else width - len(under_way)):
                under_way[pool.submit(_answer, client, question)] = question
            if not under_way:
                break
            try:
                call = wait(under_way, return_when=FIRST_COMPLETED).done.pop()
                question = under_way.pop(call)
                answer = call.result()
            except Stopped:
                waiting = iter(())
                continue
            except (UserError, KeyboardInterrupt) as error:
                if isinstance(error, KeyboardInterrupt):
                    if reason_to_stop:
                        raise
                    notify("storing the calls under way; press Ctrl-C again to drop them")
                reason_to_stop = reason_to_stop or error
                client.stop()
                continue
            yield question, answer
            width, failures = concurrency, failures + 1 if answer.error else 0
            if failures == MAX_FAILURES_IN_A_ROW and not reason_to_stop:
                problem = f"{failures} questions in a row got no answer. The last: {answer.error}"
                reason_to_stop = UserError(problem, mend="Mend this and run the same command to go on.")
                client.stop()
    if reason_to_stop:
        raise reason_to_stop


def _answer(client: ChatClient, question: Question) -> Answer:
    try:
        turn = client.complete([{"role": "user", "content": question.prompt}], seed=question.seed)
    except CallError as error:
        return Answer(None, error=str(error))
    given = {
        "refusal": turn.refusal,
        "reasoning": turn.reasoning,
        "served_model": turn.served_model,
        "response_id": turn.response_id,
    }
    details = {"seed": turn.seed} | {name: value for name, value in given.items() if value}
    return Answer(turn.text, turn.finish_reason, turn.prompt_tokens, turn.completion_tokens, details=details)
