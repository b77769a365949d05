import { readFileSync, readlinkSync } from 'node:fs';
import { mkdir, readdir, rm, stat, unlink, utimes, writeFile } from 'node:fs/promises';
import { hostname } from 'node:os';
import { dirname, join } from 'node:path';
import { backOff } from '../../../common/deadline.js';
import { randomId } from '../../../common/ids.js';
import { LIMITS } from '../../../common/limits.js';
import { digest } from '../digest.js';
import { KeyQueue } from '../key-queue.js';
import { errnoOf, ifAbsent } from './disk-io.js';

/*
 * A contender leaves a claim file named for itself, then looks for rivals' claims; with none alive, the lock is its
 * own. A dead process's claim is removed by that unique name, so two processes that both clear it cannot remove a
 * live one by mistake, as they can with a single lock file.
 */
const HEARTBEAT_MS = 2000;
const STALE_MS = 15_000;

function quietly(read: () => string): string | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

/** On Linux, a running process's start time: a reused pid has another, and a zombie has none. */
function readStartTime(pid: number): string | undefined {
  const fields = quietly(() => readFileSync(`/proc/${pid}/stat`, 'utf8'))
    ?.replace(/^.*\) /s, '')
    .split(' ');
  return fields?.[0] === 'Z' ? undefined : fields?.[19];
}

/** Pids mean something only within one host and one container. */
const HOST = digest(`${hostname()} ${quietly(() => readlinkSync('/proc/self/ns/pid'))}`, 12);
const SELF = `${HOST}.${process.pid}.${readStartTime(process.pid) ?? ''}`;
const queue = new KeyQueue();

function pidExists(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return errnoOf(error) === 'EPERM';
  }
}

async function isAlive(directory: string, claim: string): Promise<boolean> {
  const [, host, pid, start] = claim.split('.');
  if (host === HOST && start) return readStartTime(Number(pid)) === start;
  if (host === HOST && !pidExists(Number(pid))) return false;
  const stats = await stat(join(directory, claim)).catch(ifAbsent);
  return stats !== undefined && Date.now() - stats.mtimeMs < STALE_MS;
}

async function hasLiveRival(directory: string, name: string, own: string): Promise<boolean> {
  for (const claim of await readdir(directory)) {
    if (claim === own || !claim.startsWith(`${name}.`)) continue;
    if (await isAlive(directory, claim)) return true;
    await rm(join(directory, claim), { force: true });
  }
  return false;
}

async function leaveClaim(path: string): Promise<void> {
  await writeFile(path, '').catch(async (error) => {
    ifAbsent(error);
    await mkdir(dirname(path), { recursive: true });
    await writeFile(path, '');
  });
}

/** Runs `task` while no other task, in any process, holds the lock `name` in `directory`. */
export function withLock<T>(
  directory: string,
  name: string,
  task: () => Promise<T>,
  signal: AbortSignal = AbortSignal.timeout(LIMITS.requestMs),
): Promise<T> {
  const acquireAndRun = async (): Promise<T> => {
    for (let attempt = 0; ; attempt++) {
      const own = `${name}.${SELF}.${randomId(8)}`;
      const path = join(directory, own);
      await leaveClaim(path);
      const heartbeat = setInterval(() => utimes(path, new Date(), new Date()).catch(() => {}), HEARTBEAT_MS);
      try {
        if (!(await hasLiveRival(directory, name, own))) return await task();
      } finally {
        clearInterval(heartbeat);
        await unlink(path).catch(ifAbsent);
      }
      await backOff(attempt, signal, 4, 100);
    }
  };
  return queue.run(join(directory, name), acquireAndRun, signal);
}
