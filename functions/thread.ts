// The program that each worker thread runs. `core/threads/pool.ts` starts it, and sends it one task at a time.
import { type MessagePort, parentPort } from 'node:worker_threads';
import type { SchemaCheck } from './agent/schemas/schema-task.js';
import { takeHandedOver } from './core/threads/hand-over.js';
import type { TaskMessage } from './core/threads/pool.js';
import { convertFile } from './documents/convert-task.js';
import { matchLines } from './search/grep/match-lines.js';
import { buildSegment } from './search/ranked/build-segment.js';
import type { QueryInput } from './tables/engine/query-task.js';
import { mergeLines } from './text/merge.js';
import { diffPart } from './text/unified-diff.js';

/** Loads on first use, so that a thread which only searches does not wait for the validator. */
const checkSchemas = async (checks: SchemaCheck[]) =>
  (await import('./agent/schemas/schema-task.js')).checkSchemas(checks);

/** So does the query engine, which only a thread that runs SQL needs. */
const loadEngine = () => import('./tables/engine/query-task.js');
const startEngine = async () => (await loadEngine()).startEngine();
const runSql = async (input: QueryInput) => (await loadEngine()).runSql(input);

/** A task's input and output are copied between threads, so both must be plain data. */
const tasks = { buildSegment, checkSchemas, convertFile, matchLines, diffPart, mergeLines, startEngine, runSql };

const port = parentPort as MessagePort;
port.on('message', async ({ name, input }: TaskMessage) => {
  port.postMessage(await tasks[name as keyof typeof tasks](input as never), takeHandedOver());
});
port.postMessage('ready');
