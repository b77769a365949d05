import { collect } from '../../../common/collect.js';
import { AfsError, isAfsError } from '../../../common/errors.js';
import { normalizePath } from '../../../common/paths.js';
import { quote } from '../../../common/quote.js';
import { type AfsCommand, examples, type Invocation } from '../invocation.js';
import { paint } from '../output.js';
import { explainIfDirectory } from '../past-target.js';

async function purge(run: Invocation, given: string, { keepCurrent, yes }: { keepCurrent?: boolean; yes?: boolean }) {
  const client = run.client();
  const path = normalizePath(given);
  const what = keepCurrent ? `the old versions of ${quote(path)}` : `${quote(path)} and all its versions`;
  if (!yes) throw new AfsError('invalid_request', `Purging ${what} cannot be undone. Add --yes to go ahead.`);
  // The service answers the purge of a mistyped name as it does any other. That purge is sent all the same, because
  // one that was cut short may have left cached text and no version.
  const [lookUp] = await Promise.allSettled([collect(client.history.versions(given), 1)]);
  await client.history.purge(given, { keepCurrent });
  if (lookUp.status === 'rejected' && isAfsError(lookUp.reason, 'not_found'))
    await explainIfDirectory(
      client,
      path,
      'Name a file, or erase all of it with "afs tenants erase --root".',
    )(lookUp.reason);
  run.show({ path }, [paint(`Purged ${what}.`)]);
}

export function addPurgeCommand(program: AfsCommand): void {
  program
    .command('purge')
    .refusesDraft('A purge reaches the real file and every draft. To drop a change, use "afs draft discard".')
    .description('remove a file with its versions, under earlier names too, for good')
    .argument('<path>', 'a file, which may have been deleted')
    .option('--keep-current', 'keep the file as it is now, and remove only its old versions')
    .option('--yes', 'confirm it')
    .addHelpText('after', examples('afs purge hr/cv.pdf --yes', 'afs purge notes/plan.md --keep-current --yes'))
    .runs(purge);
}
