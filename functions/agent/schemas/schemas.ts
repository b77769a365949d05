import type { CallOptions } from '../../../common/deadline.js';
import { AfsError } from '../../../common/errors.js';
import { checkJsonText } from '../../../common/json-size.js';
import { formatBytes } from '../../../common/limits.js';
import { escapeInvisible, quote } from '../../../common/quote.js';
import { ranOutOfMemory, runInThread } from '../../core/threads/pool.js';
import { BYTES_PER_TOKEN, clip } from '../messages.js';
import type { TurnOptions } from '../sessions/records.js';
import type { checkSchemas, SchemaCheck, SchemaFault } from './schema-task.js';

/* The JSON Schemas that callers send, for their tools and for the reply. None is ever applied on the main thread. */

export const SCHEMA_LIMITS = { bytes: 256 * 1024, ms: 10_000, heapMiB: 256 };
const PROBLEM_BYTES = 1000;

/** A fault with no `index` means that the checks ran out of time or memory. */
type Fault = Omit<SchemaFault, 'index'> & { index?: number };

async function findFault(checks: SchemaCheck[], { signal }: CallOptions): Promise<Fault | undefined> {
  const { ms: timeoutMs, heapMiB } = SCHEMA_LIMITS;
  const answer = await runInThread<typeof checkSchemas>('checkSchemas', checks, { timeoutMs, heapMiB, signal }).catch(
    (error) => {
      if (!ranOutOfMemory(error)) throw error;
    },
  );
  if (!answer) {
    const problem = `it takes more than ${timeoutMs / 1000} s or ${heapMiB} MiB to apply. Simplify its patterns and references`;
    return { of: 'schema', problem };
  }
  return answer.fault && { ...answer.fault, problem: escapeInvisible(clip(answer.fault.problem, PROBLEM_BYTES)) };
}

const invalid = (message: string) => new AfsError('invalid_request', message);

/** Refuses tools or a response format that no turn could use. */
export async function checkCallerSchemas(
  { tools = [], responseFormat }: Pick<TurnOptions, 'tools' | 'responseFormat'>,
  { contextTokens, signal }: CallOptions & { contextTokens: number },
): Promise<void> {
  const checks = [
    ...tools.map(({ name, parameters }) => ({ subject: `The schema of the tool ${quote(name)}`, schema: parameters })),
    ...(responseFormat ? [{ subject: 'The schema of the response format', schema: responseFormat }] : []),
  ];
  if (checks.length === 0) return;
  const bytes = Buffer.byteLength(JSON.stringify([tools, responseFormat]));
  const maxBytes = Math.min(SCHEMA_LIMITS.bytes, contextTokens * BYTES_PER_TOKEN);
  if (bytes > maxBytes) {
    const sizes = `${formatBytes(bytes)}, and the limit is ${formatBytes(maxBytes)}`;
    throw new AfsError('too_large', `The tools and the response format take ${sizes}. Send fewer or smaller ones.`);
  }
  for (const [index, { name, parameters }] of tools.entries()) {
    if (tools.findIndex((tool) => tool.name === name) < index) throw invalid(`Two tools are named ${quote(name)}.`);
    if ((parameters.type ?? 'object') !== 'object') {
      throw invalid(`The schema of the tool ${quote(name)} must have the type "object", since arguments are named.`);
    }
  }
  const fault = await findFault(checks, { signal });
  if (fault) throw invalid(`${checks[fault.index ?? -1]?.subject ?? 'A schema'} cannot be used: ${fault.problem}.`);
}

/** Says how the text fails to be JSON that fits the schema, if it does. It throws if the schema is at fault. */
export async function mismatchIn(json: string, schema: SchemaCheck['schema'], options: CallOptions) {
  try {
    checkJsonText(json, 'JSON');
    JSON.parse(json);
  } catch (error) {
    return error instanceof SyntaxError ? `it is not JSON (${quote(error.message, 120)})` : 'it is too large or deep';
  }
  const fault = await findFault([{ schema, json }], options);
  if (fault?.of === 'schema') throw invalid(`A schema of this turn cannot be used: ${fault.problem}.`);
  return fault?.problem;
}
