import type { DraftConflict } from '../../../common/contract/drafts.js';
import type { FileChange } from '../../../common/contract/history.js';
import { isPartialDiff } from '../../../common/diff-gaps.js';
import { formatChange, revealHidden } from '../change-lines.js';
import { type AfsCommand, examples, type Invocation, notEmpty } from '../invocation.js';
import { paint } from '../output.js';
import { readReview } from '../read-review.js';
import { formatSeen } from '../seen-conflicts.js';
import { SETTLE_ADVICE } from './draft-merge.js';

const formatConflict = ({ path, reason }: DraftConflict): string =>
  paint(revealHidden(`conflict ${path}: ${reason}`), 'red');

/** One sentence among thousands of lines is easily missed, so the review's end names each such file again. */
const formatUnseen = ({ path, diff = '' }: FileChange): string[] =>
  isPartialDiff(diff) ? [paint(revealHidden(`not shown in full: ${path}`), 'yellow')] : [];

const ONLY_DIRECTORIES = 'No file differs. The merge may still make or remove empty directories.';

async function diff(run: Invocation, id: string, path: string | undefined, { nameOnly }: { nameOnly?: boolean }) {
  const review = await readReview(run.client(), id, { path, diffs: !nameOnly });
  const { files, revision } = review;
  // The service gives the whole draft's conflicts, and a merge of one path meets only its own.
  const shown = new Set(files.map((file) => file.path));
  const conflicts = review.conflicts.filter((conflict) => path === undefined || shown.has(conflict.path));
  // A path that starts with a dash would be read as an option.
  const paths = path === undefined ? [] : [path.replace(/^-/, './-')];
  const merge = run.formatCommand(
    'draft',
    'merge',
    id,
    ...paths,
    ...conflicts.flatMap(formatSeen),
    '--revision',
    revision,
  );
  run.show({ ...review, conflicts }, [
    ...files.flatMap(formatChange),
    files.length > 0 ? '' : ONLY_DIRECTORIES,
    ...files.flatMap(formatUnseen),
    ...conflicts.map(formatConflict),
    ...(conflicts.length > 0 ? [SETTLE_ADVICE] : []),
    paint(`This is revision ${revision}. To merge it: ${merge}`),
  ]);
}

export function addDraftDiffCommand(draft: AfsCommand): void {
  draft
    .command('diff')
    .description("show a draft's changes, its conflicts, and the command that merges what was shown")
    .argument('<id>', 'as "afs draft list" shows it')
    .argument('[path]', 'this file or directory alone', notEmpty)
    .option('--name-only', 'say what happens to each file, with no diff')
    .addHelpText('after', examples('afs draft diff redesign', 'afs draft diff redesign www/index.html'))
    .runs(diff);
}
