import { Option } from 'commander';
import { collect } from '../../../common/collect.js';
import type { KeyInfo } from '../../../common/contract/tenants.js';
import { advising } from '../../../common/errors.js';
import { shellWord } from '../../../common/quote.js';
import { parseRuleAdvice } from '../../../common/rules/advice.js';
import { type AfsCommand, duration, examples, repeated } from '../invocation.js';
import { AFS, fieldLines, localTime, note, paint, table } from '../output.js';

interface KeyOptions extends Pick<KeyInfo, 'name' | 'root' | 'read' | 'write' | 'deny'> {
  readOnly?: boolean;
  readOnlyGlob?: string[];
  expiresIn?: number;
}

/** The service gives the right globs as JSON. This gives them as flags. */
function withFlags(message: string): string {
  const advice = parseRuleAdvice(message);
  if (!advice) return message;
  const flag = advice.rule === 'readOnly' ? '--read-only-glob' : `--${advice.rule}`;
  return [advice.lead, ...advice.globs.flatMap((glob) => [flag, shellWord(glob)])].join(' ');
}

function keyRow(key: KeyInfo): string[] {
  const rules = (['read', 'write', 'deny', 'readOnly'] as const).flatMap((rule) =>
    key[rule] ? [`${rule} ${key[rule].join(', ') || 'nothing'}`] : [],
  );
  const place = (key.root ? ` in ${key.root}/` : '') + (key.draft ? `, held to the draft ${key.draft}` : '');
  const expires = localTime(key.expiresAt) || 'never';
  return [key.id, key.name ?? '-', localTime(key.createdAt), expires, (rules.join('; ') || 'everything') + place];
}

export function addKeyCommands(program: AfsCommand): void {
  program
    .command('whoami')
    .description('show whose key this is, and what it may do')
    .addHelpText('after', examples('AFS_KEY=... afs whoami'))
    .runs(async (run) => {
      const me = await run.client().me();
      run.show(me, fieldLines(me));
    });
  const keys = program
    .command('keys')
    .description("list, create and revoke a tenant's keys")
    .addHelpText(
      'after',
      examples(
        "AFS_KEY=$(afs keys create acme --write 'reports/**' --expires-in 30d)",
        'AFS_KEY=$(afs keys create acme --draft nightly)',
      ),
    );
  keys
    .command('list')
    .description("list a tenant's keys")
    .refusesDraft()
    .argument('<tenant>')
    .runs(async (run, tenant: string) => {
      const all = await collect(run.admin().tenants.keys(tenant));
      run.show(all, table(['KEY ID', 'NAME', 'CREATED', 'EXPIRES', 'RIGHTS'], all.map(keyRow)));
      run.warn(all.flatMap(({ id, warnings = [] }) => warnings.map((warning) => `${id}: ${withFlags(warning)}`)));
    });
  keys
    .command('create')
    .description('create a key, and print it this once; --draft holds it to a draft')
    .argument('<tenant>')
    .option('--name <text>', 'what it is for')
    .option('--root <directory>', 'sees this directory as the top, and nothing outside it')
    .option('--read <glob>', 'may read only this; repeatable', repeated)
    .option('--write <glob>', 'may write only this; repeatable', repeated)
    .option('--deny <glob>', 'may not touch this; repeatable', repeated)
    .option('--read-only-glob <glob>', 'may read this, and not write it; repeatable', repeated)
    .addOption(new Option('--read-only', 'may write nothing').conflicts('write'))
    .option('--expires-in <time>', 'such as 15m, 12h or 30d', duration)
    .runs(async (run, tenant: string, { readOnly, readOnlyGlob, ...rest }: KeyOptions) => {
      const request = { ...rest, readOnly: readOnlyGlob, draft: run.options.draft };
      const made = await run
        .admin()
        .tenants.createKey(tenant, readOnly ? { ...request, write: [] } : request)
        .catch(advising('invalid_pattern', withFlags));
      run.show(made, [paint(made.key)]);
      run.warn(made.warnings.map(withFlags));
      if (!run.options.json)
        note(`It is not shown again. To revoke it: ${AFS} keys revoke ${tenant} ${made.id}`, 'dim');
    });
  keys
    .command('revoke')
    .description('revoke a key')
    .refusesDraft()
    .argument('<tenant>')
    .argument('<key-id>', 'as "afs keys list" shows it')
    .runs(async (run, tenant: string, id: string) => {
      await run.admin().tenants.revokeKey(tenant, id);
      run.show({ id }, [paint(`Revoked ${id}.`)]);
    });
}
