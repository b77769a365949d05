import { formatBytes } from '../../../common/limits.js';
import { escapeInvisible, listNames } from '../../../common/quote.js';
import { EXIT, EXIT_OF } from '../failure.js';
import type { Invocation } from '../invocation.js';
import { note, paint } from '../output.js';
import type { Report } from './carry-out.js';
import type { LeftAlone } from './plan.js';
import { CHANGED } from './removals.js';

/** How the run can be taken back: the fields for JSON, and the line for a person. */
export interface WayBack {
  fields: object;
  line: string;
}

const withReason = ({ path, reason }: LeftAlone): string => `${path} (${reason})`;

const listAll = ({ created, updated, deleted, kept, gone, skipped }: Report): string[] => [
  ...created.map((path) => paint(`new      ${escapeInvisible(path)}`, 'green')),
  ...updated.map((path) => paint(`changed  ${escapeInvisible(path)}`, 'yellow')),
  ...deleted.map((path) => paint(`deleted  ${escapeInvisible(path)}`, 'red')),
  ...kept.map((file) => paint(`kept     ${escapeInvisible(withReason(file))}`, 'yellow')),
  ...gone.map((path) => paint(`gone     ${escapeInvisible(path)}`, 'yellow')),
  ...skipped.map((file) => paint(`skipped  ${escapeInvisible(withReason(file))}`, 'dim')),
];

function listBriefly({ deleted, kept, skipped }: Report): string[] {
  const keptFor = (reason: string) => kept.filter((file) => file.reason === reason).map(({ path }) => path);
  const reasons = [...new Set(kept.map(({ reason }) => reason))];
  return [
    ...(skipped.length > 0 ? [paint(`Skipped ${listNames(skipped.map(withReason))}.`, 'dim')] : []),
    ...(deleted.length > 0 ? [paint(`Deleted ${listNames(deleted)}.`)] : []),
    ...reasons.map((reason) => paint(`Kept ${listNames(keptFor(reason))} (${reason}).`, 'yellow')),
  ];
}

function summarize(report: Report, dryRun: boolean): string {
  const { created, updated, unchanged, deleted, kept, gone, failed, notTried, bytes } = report;
  const counts = [`${created.length} new`, `${updated.length} changed`, `${unchanged} unchanged`];
  if (deleted.length > 0) counts.push(`${deleted.length} ${dryRun ? 'to delete' : 'deleted'}`);
  if (kept.length > 0) counts.push(`${kept.length} kept`);
  if (gone.length > 0) counts.push(`${gone.length} gone from the service`);
  if (failed.length > 0) counts.push(`${failed.length} failed`);
  if (notTried > 0) counts.push(`${notTried} not tried`);
  return `${counts.join(', ')}; ${formatBytes(bytes)} ${dryRun ? 'to copy. A dry run: nothing was changed' : 'copied'}.`;
}

/** Prints each file's failure, unless the answer is JSON, and sets the exit code. */
export function showFailures(run: Invocation, failed: Report['failed'], hasConflicts = false): void {
  if (!run.options.json) for (const { path, message } of failed) note(`${escapeInvisible(path)}: ${message}`, 'red');
  const [code, other] = new Set([...failed.map(({ code }) => EXIT_OF[code]), ...(hasConflicts ? [EXIT.conflict] : [])]);
  process.exitCode = other ? EXIT.failed : code;
}

export function showReport(
  run: Invocation,
  report: Report,
  { dryRun = false, verbose }: { dryRun?: boolean; verbose?: boolean },
  wayBack?: WayBack,
): void {
  const { gone, kept, failed } = report;
  const goneNote = `Deleted or renamed in the service, so kept here but not pushed: ${listNames(gone)}. To send such files again, push with --force.`;
  showFailures(
    run,
    failed,
    kept.some(({ reason }) => reason === CHANGED),
  );
  run.show({ ...report, dryRun, ...wayBack?.fields }, [
    ...(dryRun || verbose ? listAll(report) : listBriefly(report)),
    ...(gone.length > 0 ? [paint(goneNote, 'yellow')] : []),
    summarize(report, dryRun),
    ...(wayBack ? [paint(wayBack.line)] : []),
  ]);
}
