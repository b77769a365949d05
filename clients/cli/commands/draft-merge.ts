import type { MergeAnswer } from '../../../common/contract/drafts.js';
import { counted } from '../../../common/counted.js';
import { AfsError, isAfsError } from '../../../common/errors.js';
import { formatAction } from '../change-lines.js';
import { EXIT } from '../failure.js';
import { type AfsCommand, changeSetOption, examples, type Invocation, notEmpty, repeated } from '../invocation.js';
import { note, onProgress } from '../output.js';
import { findSeenEtag, parseSeen, type SeenConflict } from '../seen-conflicts.js';

interface MergeOptions {
  revision?: string;
  seen?: SeenConflict[];
  dryRun?: boolean;
  useDraft?: string[];
  useCurrent?: string[];
  changeSet?: string;
}

export const SETTLE_ADVICE =
  'Settle each conflict with --use-draft <path> or --use-current <path>, or name only the other paths.';

/** The service's advice names the fields of its API. This names the command's arguments. */
function rewordError(error: unknown, review: string): unknown {
  if (!isAfsError(error)) return error;
  const { code, progress } = error;
  const message = error.message
    .replace(/Settle each with "resolve"[^.]*\.$/, () => `${SETTLE_ADVICE} To see them all: ${review}`)
    .replace(/^"resolve" names/, '--use-draft or --use-current names')
    .replace(/, with "paths"\.$/, ', by naming their paths.');
  if (code === 'precondition_failed') return new AfsError(code, `${message} Here: ${review}`);
  return new AfsError(code, progress ? `${message} Run the same command again to merge the rest.` : message);
}

function summarize(run: Invocation, { id, dryRun, files }: MergeAnswer): string {
  if (dryRun) return 'A dry run: nothing was changed.';
  const changed = files.filter(({ action }) => action !== 'keep').length;
  if (changed === 0) return 'Merged. No file had to change.';
  return `Merged ${counted(changed, 'file')}, in the change set ${id}. To take it back: ${run.undoCommand(id)}`;
}

async function merge(run: Invocation, id: string, paths: string[], options: MergeOptions) {
  const { revision, dryRun, useDraft = [], useCurrent = [], changeSet } = options;
  const review = run.formatCommand('draft', 'diff', id);
  const resolve = [
    ...useDraft.map((path) => ({ path, use: 'draft' as const, etag: findSeenEtag(path, options, review) })),
    ...useCurrent.map((path) => ({ path, use: 'current' as const })),
  ];
  // The service names the change set, so that the same command, run again, goes on with a merge that has stopped.
  const answer = await run
    .client()
    .with({ changeSet })
    .drafts.merge(id, {
      revision,
      dryRun,
      paths: paths.length > 0 ? paths : undefined,
      resolve: resolve.length > 0 ? resolve : undefined,
      onProgress,
    })
    .catch((error) => {
      throw rewordError(error, review);
    });
  const hasConflicts = answer.files.some(({ action }) => action === 'conflict');
  run.show(answer, answer.files.map(formatAction));
  if (hasConflicts) process.exitCode = EXIT.conflict;
  if (run.options.json) return;
  if (hasConflicts) note(`${SETTLE_ADVICE} To see the reasons: ${review}`, 'yellow');
  note(summarize(run, answer));
}

const repeatedPath = (path: string, earlier?: string[]): string[] => repeated(notEmpty(path), earlier);

export function addDraftMergeCommand(draft: AfsCommand): void {
  draft
    .command('merge')
    .description("make a draft's changes among the real files, as one change set")
    .argument('<id>', 'as "afs draft list" shows it')
    .argument('[path...]', 'these files or directories alone; the rest stays in the draft', repeatedPath)
    .option('--revision <revision>', 'go ahead only if the draft is still as "afs draft diff" showed it', notEmpty)
    .option('--seen <etag=path>', 'a conflict as "afs draft diff" showed it, for --use-draft; repeatable', parseSeen)
    .option('-n, --dry-run', 'say what would happen')
    .option('--use-draft <path>', "let the draft's file replace the present one; repeatable", repeatedPath)
    .option('--use-current <path>', "keep the present file, and drop the draft's change; repeatable", repeatedPath)
    .addOption(changeSetOption())
    .addHelpText(
      'after',
      examples(
        'afs draft merge redesign --dry-run',
        'afs draft merge redesign www/css www/index.html',
        'afs draft merge redesign --use-current www/prices.html',
      ),
    )
    .runs(merge);
}
