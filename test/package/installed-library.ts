import assert from 'node:assert/strict';
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { build } from 'esbuild';
import { WASM_FILES } from '../../functions/documents/wasm.js';
import { PROJECT_ROOT } from '../support/programs.js';
import { call, type ScriptedModel, say } from '../support/scripted-model.js';
import { whileServing } from './installed-command.js';
import { shell, step } from './shell.js';

/** Fails to compile if a type has silently become `any`, and to run if the entry points have two error classes. */
const PROBE = `
import assert from 'node:assert';
import { AfsError, InMemoryAgentFileStore } from 'agent-file-store';
import type { AgentFileStoreServiceProps } from 'agent-file-store/cdk';
import { AfsError as ClientError, Client } from 'agent-file-store/client';
// @ts-expect-error
export const store = () => new InMemoryAgentFileStore().readFile(1);
// @ts-expect-error
export const chat = () => new Client().chat.send({ message: 1 });
// @ts-expect-error
export const props: AgentFileStoreServiceProps = { bucket: 1 };
assert(AfsError === ClientError);
`;

/** Compiles the examples against the installed package, and runs each. */
export async function checkLibrary(cwd: string, model: ScriptedModel): Promise<void> {
  const read = (...path: string[]) => readFileSync(join(cwd, ...path), 'utf8');
  const example = (name: string, args: string[] = [], env = {}) =>
    shell(process.execPath, [`out/${name}.js`, ...args], { cwd, env: { ...model.env, ...env } });

  await step('the types resolve, and the examples compile', async () => {
    // `test:frameworks` does the same for the examples that need a framework.
    const filter = (path: string) => basename(path) !== 'frameworks';
    cpSync(join(PROJECT_ROOT, 'examples'), join(cwd, 'src'), { recursive: true, filter });
    writeFileSync(join(cwd, 'src', 'probe.ts'), PROBE);
    const compilerOptions = { module: 'NodeNext', strict: true, types: ['node'], rootDir: 'src', outDir: 'out' };
    writeFileSync(join(cwd, 'tsconfig.json'), JSON.stringify({ compilerOptions, include: ['src'] }));
    await shell(join(PROJECT_ROOT, 'node_modules', '.bin', 'tsc'), [], { cwd });
    await example('probe');
  });

  await step('the client bundles for a browser', () =>
    build({
      stdin: { contents: "export * from 'agent-file-store/client';", resolveDir: cwd },
      bundle: true,
      platform: 'browser',
      write: false,
    }),
  );

  await step('the library examples run', async () => {
    model.script(call('FileAccess_SaveFile', { fileName: 'a.md', content: 'local' }), say('Done.'));
    assert.equal(await example('local-agent', ['notes', 'Save a.md.']), '[FileAccess_SaveFile]\nDone.\n');
    assert.equal(read('notes', 'a.md'), 'local');

    const diary = join(cwd, 'space', 'memory_bench', 'data', 'diary');
    mkdirSync(diary, { recursive: true });
    writeFileSync(join(diary, '2031-05-06.md'), '- [x] Shop\n- [ ] Cook\n');
    const [, saved = ''] = /saved in (.+)/.exec(await example('diary-batch', ['space'])) ?? [];
    assert.equal(read('space', saved), '# Open tasks\n\n- [ ] Cook (2031-05-06)\n');

    const readPdf = `const { FileTools } = await import('agent-file-store');
      console.log((await new FileTools({ workspace: 'papers' }).read('a.pdf')).content)`;
    assert.match(await shell(process.execPath, ['--input-type=module', '-e', readPdf], { cwd }), /\[page 2\]\n第二页/);

    assert.match(await example('custom-store'), /^today\.md: Tea at five\./);

    await whileServing(cwd, model, async (url) => {
      model.script(call('file_access_write', { fileName: 'b.md', content: 'hosted' }), say('Done.'));
      await example('openai-loop', ['Save b.md.'], {
        AFS_URL: url,
        AFS_KEY: JSON.parse(read('.data', 'keys.json')).key,
      });
    });
    assert.equal(read('.data/files/default/b.md'), 'hosted');
  });

  await step("the construct synthesizes in a user's stack, with the function's code", async () => {
    await example('cdk-stack', [], { CDK_OUTDIR: 'cdk.out' });
    assert.match(read('cdk.out', 'MyApp.template.json'), /"Handler": "lambda\.handler"/);
    const asset = readdirSync(join(cwd, 'cdk.out')).find((name) =>
      existsSync(join(cwd, 'cdk.out', name, 'lambda.mjs')),
    );
    for (const file of Object.values(WASM_FILES))
      assert(existsSync(join(cwd, 'cdk.out', `${asset}`, basename(file))), file);
    const script = `console.log(typeof (await import('./cdk.out/${asset}/lambda.mjs')).handler)`;
    const runtime = 'globalThis.awslambda = { streamifyResponse: (handler) => handler };';
    const env = { AFS_STORAGE: 'memory:' };
    const loaded = await shell(process.execPath, ['--input-type=module', '-e', runtime + script], { cwd, env });
    assert.match(loaded, /^function$/m);
  });
}
