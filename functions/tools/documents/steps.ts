import type { CallOptions } from '../../../common/deadline.js';
import { AfsError } from '../../../common/errors.js';
import { quote } from '../../../common/quote.js';
import type { StepInput, StepResult } from '../../documents/convert-task.js';
import { runStep } from '../../documents/converter.js';
import { WRITING_LIMITS } from '../../documents/write/limits.js';

/** Runs a step of making a document in a worker thread, and throws its refusal. */
export async function runWritingStep<Step extends 'listImages' | 'writeDocument'>(
  step: Step,
  input: StepInput<Step>,
  { signal }: CallOptions,
): Promise<StepResult<Step>> {
  const { result, refusal } = await runStep(step, input, { signal }, WRITING_LIMITS);
  if (!refusal) return result;
  const file = `The file ${quote(input.name)}`;
  if (!refusal.message.startsWith(file)) throw new AfsError(refusal.code, `Nothing was written. ${refusal.message}`);
  // The thread's own refusals speak of a file that could not be read.
  const { workMs, heapMiB } = WRITING_LIMITS;
  throw refusal.code === 'too_large'
    ? new AfsError(
        'too_large',
        `${file} was not made: it takes more than ${workMs / 1000} s or ${heapMiB} MiB. Split it.`,
      )
    : new AfsError('invalid_request', `${file} was not made, because the writer failed on its content. Simplify it.`);
}
