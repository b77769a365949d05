import { InvalidArgumentError } from 'commander';
import { collect } from '../../../common/collect.js';
import type { TenantAnswer } from '../../../common/contract/tenants.js';
import { AfsError } from '../../../common/errors.js';
import { quote } from '../../../common/quote.js';
import { type AfsCommand, examples } from '../invocation.js';
import { AFS, fieldLines, localTime, paint, table } from '../output.js';

type Settings = Record<string, unknown>;

/** `name=value`, where the value is JSON if it reads as JSON. The service checks both. */
function setting(text: string, earlier: Settings = {}): Settings {
  const [, name, value = ''] = /^(\w+)=(.*)$/s.exec(text) ?? [];
  if (!name) throw new InvalidArgumentError('Write it as name=value, such as timeZone=Europe/Paris.');
  try {
    return { ...earlier, [name]: JSON.parse(value) };
  } catch {
    return { ...earlier, [name]: value };
  }
}

const rows = (tenants: TenantAnswer[]): string[] =>
  table(
    ['TENANT', 'STATUS', 'CREATED'],
    tenants.map((tenant) => [tenant.id, tenant.status, localTime(tenant.createdAt)]),
  );

/** In the form that `set` takes. */
const settingLines = ({ settings }: TenantAnswer): string[] => fieldLines(settings);

const secretLines = ({ webhookSecret }: TenantAnswer): string[] =>
  webhookSecret ? [paint(`The webhook's secret, which is shown this once: ${webhookSecret}`)] : [];

export function addTenantCommands(program: AfsCommand): void {
  const tenants = program
    .command('tenants')
    .description('list, create, change and erase tenants')
    .refusesDraft()
    .addHelpText(
      'after',
      examples(
        'afs tenants create acme timeZone=Europe/Paris',
        `afs tenants set acme mounts='[{"path": "handbook", "tenant": "library"}]'`,
        `afs tenants set acme webhook='{"url": "https://app.example.com/hooks/files"}'`,
        'afs tenants set acme approval=destructive',
      ),
    );
  tenants
    .command('list')
    .description('list the tenants')
    .runs(async (run) => {
      const all = await collect(run.admin().tenants.list());
      run.show(all, rows(all));
    });
  tenants
    .command('show')
    .description("show a tenant's settings")
    .argument('<id>')
    .runs(async (run, id: string) => {
      const tenant = await run.admin().tenants.get(id);
      run.show(tenant, settingLines(tenant));
      run.warn(tenant.warnings);
    });
  tenants
    .command('create')
    .description('create a tenant')
    .argument('<id>', '1 to 64 of a-z, 0-9, - and _')
    .argument('[settings...]', 'each as name=value', setting)
    .runs(async (run, id: string, settings: Settings) => {
      const tenant = await run.admin().tenants.create({ id, settings: { ...settings } });
      run.show(tenant, [
        paint(`Created ${tenant.id}. To give it a key: ${AFS} keys create ${tenant.id}`),
        ...secretLines(tenant),
      ]);
      run.warn(tenant.warnings);
    });
  tenants
    .command('set')
    .description("change a tenant's settings")
    .argument('<id>')
    .argument('<settings...>', 'each as name=value; null puts one back to its default', setting)
    .runs(async (run, id: string, settings: Settings) => {
      const tenant = await run.admin().tenants.update(id, { settings });
      run.show(tenant, [...settingLines(tenant), ...secretLines(tenant)]);
      run.warn(tenant.warnings);
    });
  for (const [name, status, description] of [
    ['suspend', 'suspended', "refuse a tenant's keys, and keep its data"],
    ['resume', 'active', 'end a suspension'],
  ] as const) {
    tenants
      .command(name)
      .description(description)
      .argument('<id>')
      .runs(async (run, id: string) => {
        const tenant = await run.admin().tenants.update(id, { status });
        run.show(tenant, rows([tenant]));
      });
  }
  tenants
    .command('erase')
    .description('remove a tenant with its keys, files and versions, for good')
    .argument('<id>')
    .option('--root <directory>', "erase one user alone: this directory's files, versions, sessions and cached text")
    .option('--yes', 'confirm it')
    .runs(async (run, id: string, { root, yes }: { root?: string; yes?: boolean }) => {
      if (!yes)
        throw new AfsError('invalid_request', `Erasing ${quote(root ?? id)} cannot be undone. Add --yes to go ahead.`);
      if (root === undefined) await run.admin().tenants.erase(id);
      else await run.admin().with({ tenantId: id }).history.eraseRoot(root);
      run.show({ id, root }, [paint(root === undefined ? `Erased ${id}.` : `Erased ${root} in ${id}.`)]);
    });
}
