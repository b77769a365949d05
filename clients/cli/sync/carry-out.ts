import pMap from 'p-map';
import type { ErrorCode } from '../../../common/errors.js';
import { quote } from '../../../common/quote.js';
import { groupFiles } from '../../typescript/batch/requests.js';
import type { Client } from '../../typescript/client.js';
import { toAfsError } from '../failure.js';
import { type Batch, isLarge, openBatch } from './batch.js';
import { isDirectoryPath, type LeftAlone, type Outcome, type Plan, type Task } from './plan.js';
import { Progress } from './progress.js';

/** After this many in a row the service is taken to be down, or the key revoked, and the rest is not tried. */
const MOST_OUTAGES = 8;
const OUTAGES: ErrorCode[] = ['unavailable', 'outcome_unknown', 'unauthorized'];

export interface Report {
  created: string[];
  updated: string[];
  unchanged: number;
  /** Deleted or renamed in the service, and still in the folder. */
  gone: string[];
  deleted: string[];
  /** What only the destination has, and `--delete` did not remove. */
  kept: LeftAlone[];
  /** Of the files that were created or updated. */
  bytes: number;
  skipped: LeftAlone[];
  failed: { path: string; code: ErrorCode; message: string }[];
  notTried: number;
}

/** Small files go in groups that fill a request. A directory or a large file needs a request of its own. */
function groupTasks(tasks: Task[]): Task[][] {
  const goesAlone = (task: Task) => isLarge(task) || isDirectoryPath(task.path);
  const small = tasks.filter((task) => !goesAlone(task));
  return [...groupFiles(small, { sizeOf: ({ size }) => size }), ...groupFiles(tasks.filter(goesAlone), { count: 1 })];
}

function record(report: Report, { path, size }: Task, outcome: Outcome): void {
  if (outcome === 'unchanged') report.unchanged++;
  else if (typeof outcome === 'object') report.kept.push({ path, reason: outcome.kept });
  else report[outcome].push(path);
  if (outcome === 'created' || outcome === 'updated') report.bytes += size;
}

/**
 * Runs the tasks, so many groups at a time, which bounds the bytes that are held. One file's failure does not stop the
 * others.
 */
export async function carryOut(client: Client, plan: Plan, concurrency: number): Promise<Report> {
  const { tasks, skipped, removals: { before, after, kept } = { before: [], after: [], kept: [] } } = plan;
  const report: Report = {
    created: [],
    updated: [],
    unchanged: 0,
    gone: [],
    deleted: [],
    kept: [...kept],
    bytes: 0,
    skipped,
    failed: [],
    notTried: 0,
  };
  const progress = new Progress([...before, tasks, ...after].flat());
  /** The new files that could not be copied, by their size. */
  const uncopied = new Map<number, string>();
  let outages = 0;
  const attempt = async (task: Task, batch: Batch) => {
    if (outages >= MOST_OUTAGES) return void report.notTried++;
    try {
      record(report, task, await task.run(batch));
      outages = 0;
    } catch (error) {
      const { code, message } = toAfsError(error);
      report.failed.push({ path: task.path, code, message });
      if (task.isNew) uncopied.set(task.size, task.path);
      if (OUTAGES.includes(code)) outages++;
    }
    progress.advance(task);
  };
  const runGroup = (group: Task[]) => {
    const batch = openBatch(client);
    return Promise.all(group.map((task) => attempt(task, batch)));
  };
  const runAll = (stage: Task[]) => pMap(groupTasks(stage), runGroup, { concurrency });
  // A rename is a copy and a removal, and the removal alone would leave the destination without the file.
  const spareIfRenamed = (task: Task): Task => {
    const name = isDirectoryPath(task.path) ? undefined : uncopied.get(task.size);
    return name ? { ...task, run: async () => ({ kept: `it may be ${quote(name)} now, which was not copied` }) } : task;
  };
  try {
    for (const stage of [...before, tasks]) await runAll(stage);
    for (const stage of after) await runAll(stage.map(spareIfRenamed));
  } finally {
    progress.stop();
  }
  for (const paths of [report.created, report.updated, report.gone, report.deleted]) paths.sort();
  for (const files of [report.failed, report.kept]) files.sort((a, b) => (a.path < b.path ? -1 : 1));
  return report;
}
