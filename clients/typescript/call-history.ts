import { AfsError, type Progress } from '../../common/errors.js';

/** An undo counts records first and files later, so two answers are compared by their shares and not by `done`. */
const shareDone = (progress?: Progress): number => (progress?.total ? progress.done / progress.total : 0);

/** What the failed tries of one call have shown: whether a write may have been applied, and how far a job has come. */
export class CallHistory {
  private mayHaveLanded = false;
  private furthest?: Progress;

  /** `isGuarded` says that the write has a condition in place of an Idempotency-Key, so its own first try can fail it. */
  constructor(private readonly isGuarded: boolean) {}

  /** Notes a failed try. It gives the try's progress only if the job got further than in every try before. */
  record({ code, progress }: AfsError): Progress | undefined {
    this.mayHaveLanded ||= code === 'outcome_unknown';
    if (shareDone(progress) <= shareDone(this.furthest)) return undefined;
    this.furthest = progress;
    return progress;
  }

  /**
   * The error that ends the call. The last try may report that nothing was written, although an earlier try may have
   * written.
   */
  finalError(last: AfsError): AfsError {
    const { furthest: progress } = this;
    const wasNotRun = ['unavailable', 'unauthorized'].includes(last.code) || last.retryAfterSeconds !== undefined;
    if (progress && !last.progress && (wasNotRun || last.code === 'outcome_unknown')) {
      const message = `The work stopped with about ${Math.floor(100 * shareDone(progress))}% done. ${last.message}`;
      return new AfsError('outcome_unknown', message, { cause: last, progress });
    }
    const mayBeOwnWrite = this.isGuarded && last.code === 'precondition_failed';
    if (!this.mayHaveLanded || !(wasNotRun || mayBeOwnWrite)) return last;
    const message = 'An earlier try got no answer and may have been applied. Read before you write again.';
    const cause = last.code === 'unauthorized' ? ` The last try was refused: ${last.message}` : '';
    return new AfsError('outcome_unknown', message + cause, { cause: last });
  }
}
