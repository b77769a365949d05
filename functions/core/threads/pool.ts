import { once } from 'node:events';
import { setFlagsFromString } from 'node:v8';
import { type Transferable, Worker } from 'node:worker_threads';
import pLimit from 'p-limit';
import { type CallOptions, checkDeadline, untilAborted } from '../../../common/deadline.js';
import { AfsError } from '../../../common/errors.js';
import { limitPerOwner } from './owner.js';

/* Work that could hold the main thread for long runs here. `functions/thread.ts` lists the tasks. */

interface TaskOptions<Output = unknown> extends CallOptions {
  /** Counts from when a thread has started and takes the task. */
  timeoutMs: number;
  /** Buffers and ports of the input that are handed to the thread, and not copied. */
  transfer?: Transferable[];
  /** Runs the task in a thread whose JavaScript heap has this limit. See `ranOutOfMemory`. */
  heapMiB?: number;
  /** Whether to end the thread after this output, to get its memory back. */
  retires?(output: Output): boolean;
  /** Ends the thread if no task takes it for this long. It is for one that keeps much memory for its next task. */
  idleMs?: number;
}

export interface TaskMessage {
  name: string;
  input: unknown;
}

interface Thread {
  worker: Worker;
  heapMiB?: number;
  /** Settles once the thread has loaded its code. */
  ready: Promise<unknown>;
  idleTimer?: ReturnType<typeof setTimeout>;
}

const MAX_BUSY = 8;
const MAX_BUSY_PER_OWNER = 2;
const MAX_IDLE = 2;

const limit = pLimit(MAX_BUSY);
const ownerLimit = limitPerOwner(MAX_BUSY_PER_OWNER, MAX_BUSY);
const idle = new Set<Thread>();

/** The idle threads that have this heap limit, or that have none. */
const findIdle = (heapMiB?: number): Thread[] => [...idle].filter((thread) => thread.heapMiB === heapMiB);

/** Lambda starts Node with flags that size the heap, and V8 lets them override a new thread's own limits. */
function suspendHeapFlags(): () => void {
  const flags = process.execArgv.filter((flag) => /^--max[-_](old|semi)[-_]space[-_]size=\d+$/.test(flag));
  for (const flag of flags) setFlagsFromString(flag.replace(/\d+$/, '0'));
  return () => {
    for (const flag of flags) setFlagsFromString(flag);
  };
}

function startThread(heapMiB?: number): Thread {
  const resourceLimits = heapMiB === undefined ? undefined : { maxOldGenerationSizeMb: heapMiB };
  const restoreFlags = resourceLimits && suspendHeapFlags();
  // Each build puts the thread's code in a file of this name beside this module. It needs none of the process's flags.
  const worker = new Worker(new URL('./thread.mjs', import.meta.url), { execArgv: [], env: {}, resourceLimits });
  if (restoreFlags) worker.once('online', restoreFlags);
  const thread = { worker, heapMiB, ready: once(worker, 'message') };
  // The task that takes the thread reports a failure to start.
  thread.ready.catch(() => {});
  worker.on('error', () => idle.delete(thread));
  // An idle thread must not keep the process alive.
  worker.unref();
  return thread;
}

/** Starts a thread if none is idle, so that it loads while the caller waits for storage. */
export function warmUpThread(): void {
  if (findIdle().length === 0) idle.add(startThread());
}

/** Runs a task in a worker thread. If the task runs out of time, its thread is ended and the answer is `undefined`. */
export function runInThread<Task extends (input: never) => unknown>(
  name: string,
  input: Parameters<Task>[0],
  options: TaskOptions<Awaited<ReturnType<Task>>>,
): Promise<Awaited<ReturnType<Task>> | undefined> {
  const running = ownerLimit(() => limit(() => runTask({ name, input }, options)));
  return untilAborted(running, options.signal) as Promise<Awaited<ReturnType<Task>> | undefined>;
}

async function runTask(message: TaskMessage, options: TaskOptions): Promise<unknown> {
  const { timeoutMs, transfer, heapMiB, retires, idleMs, signal } = options;
  checkDeadline(signal);
  // The thread that worked last still holds what the last task loaded.
  const thread = findIdle(heapMiB).at(-1) ?? startThread(heapMiB);
  const { worker } = thread;
  idle.delete(thread);
  clearTimeout(thread.idleTimer);
  worker.ref();
  let timer: ReturnType<typeof setTimeout> | undefined;
  let answer: unknown[] = [];
  try {
    await untilAborted(thread.ready.catch(threadFailed), signal);
    worker.postMessage(message, transfer);
    const late = new Promise<[]>((resolve) => (timer = setTimeout(resolve, timeoutMs, [])));
    answer = await untilAborted(Promise.race([once(worker, 'message').catch(threadFailed), late]), signal);
    return answer[0];
  } finally {
    clearTimeout(timer);
    worker.unref();
    const isRetired = answer.length > 0 && retires?.(answer[0]);
    // The next task waits until the memory is back.
    if (isRetired) await worker.terminate();
    else if (answer.length > 0 && findIdle(heapMiB).length < MAX_IDLE) keepIdle(thread, idleMs);
    else void worker.terminate();
  }
}

function keepIdle(thread: Thread, idleMs?: number): void {
  idle.add(thread);
  if (idleMs) thread.idleTimer = setTimeout(() => idle.delete(thread) && thread.worker.terminate(), idleMs).unref();
}

export const hasIdleThread = (heapMiB: number): boolean => findIdle(heapMiB).length > 0;

/** Ends the idle threads that have this heap limit, and so frees what they hold. */
export function endIdleThreads(heapMiB: number): void {
  for (const thread of findIdle(heapMiB)) {
    idle.delete(thread);
    clearTimeout(thread.idleTimer);
    void thread.worker.terminate();
  }
}

/** Whether a task failed because it reached its `heapMiB`. */
export const ranOutOfMemory = (error: unknown): boolean =>
  Object(Object(error).cause).code === 'ERR_WORKER_OUT_OF_MEMORY';

function threadFailed(cause: unknown): never {
  throw new AfsError('unavailable', 'A worker thread failed before it had finished. Try again.', { cause });
}
