import { collect } from '../../../common/collect.js';
import type { DraftSummary } from '../../../common/contract/drafts.js';
import { AfsError } from '../../../common/errors.js';
import { quote } from '../../../common/quote.js';
import { type AfsCommand, examples, type Invocation, notEmpty } from '../invocation.js';
import { localTime, paint, table } from '../output.js';
import { addDraftDiffCommand } from './draft-diff.js';
import { addDraftMergeCommand } from './draft-merge.js';

const draftRow = ({ id, createdAt, modifiedAt, author, root }: DraftSummary): string[] => [
  id,
  localTime(createdAt),
  localTime(modifiedAt),
  author ?? '-',
  root ?? '',
];

async function list(run: Invocation) {
  const drafts = await collect(run.client().drafts.list());
  drafts.sort((a, b) => Date.parse(b.modifiedAt) - Date.parse(a.modifiedAt));
  const rootHeading = drafts.some(({ root }) => root) ? 'ROOT' : '';
  run.show(drafts, table(['DRAFT', 'BEGUN', 'CHANGED', 'AUTHOR', rootHeading], drafts.map(draftRow)));
}

async function discard(run: Invocation, id: string, path: string | undefined, { yes }: { yes?: boolean }) {
  const what = `${path === undefined ? '' : `the changes to ${quote(path)} in `}the draft ${quote(id, 160)}`;
  if (!yes) throw new AfsError('invalid_request', `Discarding ${what} cannot be undone. Add --yes to go ahead.`);
  await run.client().drafts.discard(id, { path });
  run.show({ id, path }, [paint(`Discarded ${what}.`)]);
}

export function addDraftCommands(program: AfsCommand): void {
  const draft = program
    .command('draft')
    .description('list, review, merge and discard drafts')
    .refusesDraft("A draft is reviewed from outside it. Give its id as the command's argument.")
    .addHelpText(
      'after',
      examples('afs push ./site www --draft redesign', 'afs draft diff redesign', 'afs draft merge redesign'),
    );
  draft.command('list').description('list the drafts that have changes, the latest first').runs(list);
  addDraftDiffCommand(draft);
  addDraftMergeCommand(draft);
  draft
    .command('discard')
    .description('remove a draft, or some of its changes, for good')
    .argument('<id>', 'as "afs draft list" shows it')
    .argument('[path]', 'this file or directory alone', notEmpty)
    .option('--yes', 'confirm it')
    .addHelpText('after', examples('afs draft discard redesign --yes', 'afs draft discard redesign www/old --yes'))
    .runs(discard);
}
