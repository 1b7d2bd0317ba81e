"""Calls in parallel, at a bounded pace, each retried and logged by the thread that made it."""

import random
import threading
import time
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from seusens.collecting.answer_log import AnswerLog
from seusens.collecting.budget import Budget
from seusens.collecting.questions import Question
from seusens.collecting.replies import Reply
from seusens.collecting.responses import NoReplyError
from seusens.phrases import quoted
from seusens.progress import Progress
from seusens.study_file.arms import Endpoint

_FAILURES_IN_A_ROW = 10  # then something is wrong with more than one prompt
_FIRST_BACKOFF, _LONGEST_BACKOFF, _LONGEST_WAIT = 0.5, 8, 120  # seconds


@dataclass
class Lane:
    """The questions for one endpoint, which has its own pace, and can fail while the others go on."""

    chooser: Callable[[Question], Reply]
    endpoint: Endpoint | None  # None for a Python function
    concurrency: int
    waiting: deque[Question] = field(default_factory=deque)
    stop: threading.Event = field(default_factory=threading.Event)
    next_call: float = 0.0
    failures_in_a_row: int = 0

    @property
    def gap(self) -> float:
        rate = self.endpoint and self.endpoint.requests_per_minute
        return 60 / rate if rate else 0.0


class Asking:
    def __init__(self, lanes: Sequence[Lane], log: AnswerLog, budget: Budget, progress: Progress) -> None:
        self._lanes, self._log, self._budget, self._progress = lanes, log, budget, progress
        self._answers_at_end = len(log.history.answers) + sum(len(lane.waiting) for lane in lanes)
        self._retries_begun = self._retries_made = 0
        self._lock = threading.Lock()
        self._crash: BaseException | None = None
        self.last_error: str | None = None

    def ask(self) -> None:
        self._report()
        workers = [(lane, threading.Event()) for lane in self._lanes for _ in range(lane.concurrency)]
        if (
            len(workers) == 1 and self._lanes[0].endpoint is None
        ):  # a user's function may need the main thread
            self._work(self._lanes[0])
            return
        finished = [event for _, event in workers]
        for worker in workers:
            threading.Thread(target=self._work_in_thread, args=worker, daemon=True).start()
        try:
            _wait_for(finished)
        finally:
            # After Ctrl-C, calls under way are already paid for. A second Ctrl-C abandons them.
            self._stop_all()
            _wait_for(finished)
        if self._crash is not None:
            raise self._crash

    def _stop_all(self) -> None:
        for lane in self._lanes:
            lane.stop.set()

    def _work_in_thread(self, lane: Lane, finished: threading.Event) -> None:
        try:
            self._work(lane)
        except BaseException as error:
            self._crash = error
            self._stop_all()
        finally:
            finished.set()

    def _work(self, lane: Lane) -> None:
        while (question := self._next(lane)) and self._budget.admit(question):
            reply = None
            try:
                if self._await_turn(lane):
                    reply = self._ask(lane, question)
            finally:
                self._budget.settle(question, reply)

    def _ask(self, lane: Lane, question: Question) -> Reply | None:
        start = time.monotonic()
        try:
            reply = self._call_with_retries(lane, question)
        except NoReplyError as error:
            self._log.add_failure(question, str(error))
            with self._lock:
                self.last_error = f"arm {quoted(question.arm)}: {error}" if question.arm else str(error)
                lane.failures_in_a_row += 1
                if error.hopeless or lane.failures_in_a_row >= _FAILURES_IN_A_ROW:
                    lane.stop.set()
            return None
        self._log.add_answer(question, reply, round(time.monotonic() - start, 3))
        with self._lock:
            lane.failures_in_a_row = 0
            self._report()
        return reply

    def _call_with_retries(self, lane: Lane, question: Question) -> Reply:
        backoff = _FIRST_BACKOFF
        for _ in range(lane.endpoint.retries if lane.endpoint else 0):
            try:
                return lane.chooser(question)
            except NoReplyError as error:
                # The jitter keeps parallel calls from all coming back at once.
                wait = error.wait if error.wait and error.wait > 0 else backoff * random.uniform(0.75, 1)
                if not error.transient or wait > _LONGEST_WAIT or not self._pause(lane, wait):
                    raise
            backoff = min(2 * backoff, _LONGEST_BACKOFF)
        return lane.chooser(question)

    def _pause(self, lane: Lane, seconds: float) -> bool:
        """False if the lane is stopped meanwhile."""
        self._report_retries(begun=1)
        if lane.stop.wait(seconds):
            return False
        self._report_retries(made=1)
        return True

    def _report(self) -> None:
        self._progress("Asking", len(self._log.history.answers), self._answers_at_end)

    def _report_retries(self, begun: int = 0, made: int = 0) -> None:
        with self._lock:
            self._retries_begun += begun
            self._retries_made += made
            self._progress("Waiting to retry failed calls", self._retries_made, self._retries_begun)

    def _next(self, lane: Lane) -> Question | None:
        with self._lock:
            return lane.waiting.popleft() if lane.waiting and not lane.stop.is_set() else None

    def _await_turn(self, lane: Lane) -> bool:
        """False if the lane is stopped meanwhile."""
        with self._lock:
            now = time.monotonic()
            turn = max(now, lane.next_call)
            lane.next_call = turn + lane.gap
        return not lane.stop.wait(turn - now)


def _wait_for(events: list[threading.Event]) -> None:
    for event in events:
        while not event.wait(0.1):  # on Windows, Ctrl-C does not interrupt a wait without a time-out
            pass
