import { findAccess } from '../connection.js';
import type { Finding } from '../doctor/doctor.js';
import { EXIT } from '../failure.js';
import { type AfsCommand, examples, type Invocation, wholeNumber } from '../invocation.js';
import { paint, print, type Style } from '../output.js';

const FINDING_STYLES: Record<Finding['status'], Style | undefined> = {
  ok: undefined,
  warning: 'yellow',
  failed: 'red',
};

async function serve({ host, port }: { host?: string; port?: number }) {
  const { runLocalServer } = await import('../../../functions/local/run.js');
  const { env } = process;
  await runLocalServer({ ...env, HOST: host ?? env.HOST, PORT: port?.toString() ?? env.PORT });
}

async function doctor(run: Invocation) {
  const { formatFinding, runDoctor } = await import('../doctor/doctor.js');
  const { url, key } = findAccess(process.env, run.options, true);
  const report = (finding: Finding) => print(paint(formatFinding(finding), FINDING_STYLES[finding.status]));
  const findings = await runDoctor({ url, adminKey: key, report: run.options.json ? undefined : report });
  const count = (status: Finding['status']) => findings.filter((finding) => finding.status === status).length;
  run.show(findings, ['', `${count('ok')} ok, ${count('warning')} with a warning, ${count('failed')} failed.`]);
  if (count('failed') > 0) process.exitCode = EXIT.failed;
}

export function addServiceCommands(program: AfsCommand): void {
  program
    .command('serve')
    .description('run the service on this machine')
    .refusesDraft()
    .option('--host <address>', 'where to listen (default: HOST, or 127.0.0.1)')
    .option('-p, --port <number>', 'default: PORT, or 8787', wholeNumber(0, 65_535))
    .addHelpText('after', examples('afs serve', 'afs serve --storage s3://my-bucket/afs --port 9000'))
    .action(serve);
  program
    .command('doctor')
    .description('check a running service, in scratch tenants')
    .refusesDraft()
    .addHelpText('after', examples('afs doctor', 'AFS_ADMIN_KEY=... afs doctor --url https://files.example.com'))
    .runs(doctor);
}
