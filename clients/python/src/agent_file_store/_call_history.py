from dataclasses import dataclass

from ._errors import AfsError
from .types import Progress


def _share_done(progress: Progress | None) -> float:
    """An undo counts records first and files later, so two answers are compared by their shares and not by `done`."""
    return progress["done"] / progress["total"] if progress and progress["total"] else 0


@dataclass
class CallHistory:
    """What the failed tries of one call have shown: whether a write may have been applied, and how far a job came."""

    is_guarded: bool
    """The write has a condition in place of an Idempotency-Key, so its own first try can fail it."""
    _may_have_landed: bool = False
    _furthest: Progress | None = None

    def record(self, failure: AfsError) -> Progress | None:
        """Notes a failed try. It gives the try's progress only if the job got further than in every try before."""
        self._may_have_landed |= failure.code == "outcome_unknown"
        if _share_done(failure.progress) <= _share_done(self._furthest):
            return None
        self._furthest = failure.progress
        return failure.progress

    def final_error(self, last: AfsError) -> AfsError:
        """The error that ends the call. The last try's own may say that nothing was written, though an earlier did."""
        was_not_run = last.code in ("unavailable", "unauthorized") or last.retry_after_seconds
        may_be_own_write = self.is_guarded and last.code == "precondition_failed"
        if self._furthest and not last.progress and (was_not_run or last.code == "outcome_unknown"):
            message = f"The work stopped with about {int(100 * _share_done(self._furthest))}% done. {last.message}"
            error = AfsError("outcome_unknown", message)
            error.progress = self._furthest
        elif self._may_have_landed and (was_not_run or may_be_own_write):
            message = "An earlier try got no answer and may have been applied. Read before you write again."
            cause = f" The last try was refused: {last.message}" if last.code == "unauthorized" else ""
            error = AfsError("outcome_unknown", message + cause)
        else:
            return last
        error.__cause__ = last
        return error
