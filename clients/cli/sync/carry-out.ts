import pMap from 'p-map';
import type { ErrorCode } from '../../../common/errors.js';
import { toAfsError } from '../failure.js';
import type { Plan } from './plan.js';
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
  /** Of the files that were created or updated. */
  bytes: number;
  skipped: Plan['skipped'];
  failed: { path: string; code: ErrorCode; message: string }[];
  notTried: number;
}

/** Runs the tasks in parallel. One file's failure does not stop the others. */
export async function carryOut({ tasks, skipped }: Plan, concurrency: number): Promise<Report> {
  const report: Report = {
    created: [],
    updated: [],
    unchanged: 0,
    gone: [],
    bytes: 0,
    skipped,
    failed: [],
    notTried: 0,
  };
  const progress = new Progress(tasks);
  let outages = 0;
  const attempt = async (task: Plan['tasks'][number]) => {
    if (outages >= MOST_OUTAGES) return void report.notTried++;
    try {
      const outcome = await task.run();
      outages = 0;
      if (outcome === 'unchanged') report.unchanged++;
      else if (outcome === 'gone') report.gone.push(task.path);
      else {
        report[outcome].push(task.path);
        report.bytes += task.size;
      }
    } catch (error) {
      const { code, message } = toAfsError(error);
      report.failed.push({ path: task.path, code, message });
      if (OUTAGES.includes(code)) outages++;
    }
    progress.advance(task);
  };
  await pMap(tasks, attempt, { concurrency }).finally(() => progress.stop());
  report.created.sort();
  report.updated.sort();
  report.gone.sort();
  report.failed.sort((a, b) => (a.path < b.path ? -1 : 1));
  return report;
}
