import { collect } from '../../../common/collect.js';
import type { LinkInfo } from '../../../common/contract/links.js';
import { AfsError, advising } from '../../../common/errors.js';
import { LIMITS } from '../../../common/limits.js';
import { type AfsCommand, duration, examples, type Invocation } from '../invocation.js';
import { AFS, localTime, note, paint, table } from '../output.js';

const LONGEST = `${LIMITS.linkDays}d`;

async function createLink(run: Invocation, path: string, { expiresIn }: { expiresIn?: number }) {
  if (expiresIn !== undefined && expiresIn > duration(LONGEST))
    throw new AfsError('invalid_request', `--expires-in may be ${LONGEST} at most.`);
  const command = `with: ${AFS} tenants set <tenant> links=true`;
  const link = await run
    .client()
    .links.create(path, { expiresIn })
    .catch(
      advising('forbidden', (message) =>
        message.replace('give it the setting links: true.', `switch them on ${command}`),
      ),
    );
  run.show(link, [paint(link.url)]);
  if (run.options.json) return;
  const ending = `To end it sooner: ${run.formatCommand('link', 'end', link.id)}`;
  note(`Anyone with this URL can download the file until ${localTime(link.expiresAt)}. ${ending}`, 'dim');
}

const toRow = ({ id, expiresAt, author, path }: LinkInfo): string[] => [id, localTime(expiresAt), author, path];

export function addLinkCommands(program: AfsCommand): void {
  const link = program
    .command('link')
    .description('make, list and end URLs that give a file without a key')
    .refusesDraft('A link would publish what nobody has reviewed, so merge the draft first.')
    .addHelpText('after', examples('afs link report.xlsx', 'afs link report.xlsx --expires-in 12h', 'afs link list'));
  link
    .command('create', { isDefault: true })
    .description('make a link to a file as it is now, and print it this once; "create" may be left out')
    .argument('<path>')
    .option('--expires-in <time>', `such as 15m, 12h or ${LONGEST} (default: ${LIMITS.defaultLinkDays}d)`, duration)
    .runs(createLink);
  link
    .command('list')
    .description('list the links that have not ended')
    .runs(async (run) => {
      const all = await collect(run.client().links.list());
      run.show(all, table(['LINK ID', 'EXPIRES', 'MADE BY', 'PATH'], all.map(toRow)));
    });
  link
    .command('end')
    .description('end a link for good')
    .argument('<id>', 'as "afs link list" shows it, or the URL')
    .runs(async (run, given: string) => {
      const id = /\/v1\/shared\/[^.]+\.(\w+)\./.exec(given)?.[1] ?? given;
      await run.client().links.end(id);
      run.show({ id }, [paint(`Ended ${id}.`)]);
    });
}
