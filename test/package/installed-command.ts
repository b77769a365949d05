import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { makeImage } from '../documents/make-image.js';
import { makeDocx } from '../documents/make-office.js';
import { makePdf } from '../documents/make-pdf.js';
import { stop, waitFor } from '../support/processes.js';
import { call, type ScriptedModel, say } from '../support/scripted-model.js';
import { shell, step } from './shell.js';

const binIn = (cwd: string): string => join(cwd, 'node_modules', '.bin', 'afs');

/** Runs the installed `afs serve` for as long as `use` takes. */
export async function whileServing(cwd: string, model: ScriptedModel, use: (url: string) => Promise<unknown>) {
  const child = spawn(binIn(cwd), ['serve', '--port', '0'], { cwd, env: { ...process.env, ...model.env } });
  let output = '';
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (chunk) => (output += chunk));
  try {
    await use(
      await waitFor('afs serve', () => {
        assert.equal(child.exitCode, null, output);
        return /listening on (\S+)\n/.exec(output)?.[1];
      }),
    );
  } finally {
    await stop(child, 'SIGTERM');
  }
}

export async function checkCommand(cwd: string, model: ScriptedModel): Promise<void> {
  const afs = (args: string, input?: string) =>
    shell(binIn(cwd), args.split(' '), { cwd, input, env: { XDG_CACHE_HOME: join(cwd, 'cache') } });
  let session: string | undefined;

  await step('afs serve holds a conversation about files across a restart', async () => {
    await whileServing(cwd, model, async () => {
      model.script(call('FileAccess_SaveFile', { fileName: 'foo.txt', content: 'Hello world!' }), say('Saved.'));
      session = /--session (\S+)/.exec(await afs('chat --toolset classic', 'Write foo.txt.\n'))?.[1];
    });
    assert.equal(readFileSync(join(cwd, '.data/files/default/foo.txt'), 'utf8'), 'Hello world!');
    await whileServing(cwd, model, async () => {
      model.script(call('FileAccess_ReadFile', { fileName: 'foo.txt' }), ({ last }) => say(`It says ${last}`));
      assert.match(await afs(`chat --session ${session}`, 'Read it.\n'), /It says Hello world!/);
    });
  });

  await whileServing(cwd, model, async (url) => {
    await step('afs pushes, searches, pulls and undoes a folder', async () => {
      mkdirSync(join(cwd, 'sent'));
      writeFileSync(join(cwd, 'sent', '笔记.md'), 'one\n第二行\n');
      await afs('push sent docs --change-set first');
      assert.equal(await afs('grep 第二'), 'docs/笔记.md:2:第二行\n');
      await afs('pull docs fetched');
      assert.equal(readFileSync(join(cwd, 'fetched', '笔记.md'), 'utf8'), 'one\n第二行\n');
      await afs('undo first');
      assert.equal(await afs('ls -r'), 'foo.txt\n');
    });
    await step('afs reads and searches documents, and a model is shown an image', async () => {
      mkdirSync(join(cwd, 'papers'));
      writeFileSync(join(cwd, 'papers', 'a.pdf'), makePdf([['One.'], ['第二页']]));
      writeFileSync(join(cwd, 'papers', 'b.docx'), makeDocx(['مرحبا']));
      writeFileSync(join(cwd, 'papers', 'c.jpg'), makeImage('jpeg', 2000, 100));
      await afs('push papers papers');
      assert.equal(await afs('cat --text papers/b.docx'), 'مرحبا\n');
      assert.match(await afs('grep 第二 papers'), /^papers\/a\.pdf:\d:\[page 2\] 第二页\n$/);
      model.script(call('file_access_read', { fileName: 'papers/c.jpg' }), ({ messages }) =>
        say(`Saw ${messages.at(-1)?.images?.[0]?.slice(0, 15)}`),
      );
      assert.match(await afs('chat', 'Look.\n'), /Saw data:image\/jpeg/);
    });
    await step('afs runs a query', async () => {
      writeFileSync(join(cwd, 'papers', 'sales.csv'), 'region,revenue\nNorth,0.10\nNorth,0.20\n');
      await afs('push papers papers');
      const sql = 'SELECT sum(revenue) FROM sales'.replaceAll(' ', '\t');
      assert.deepEqual(JSON.parse(await afs(`query --json papers/sales.csv --sql ${sql}`)).rows, [[0.3]]);
    });
    await step('afs doctor passes', async () => assert.match(await afs('doctor'), / 0 failed/));
    await step('the console and the reference are served', async () => {
      for (const path of ['/console', '/docs', '/openapi.json'])
        assert.equal((await fetch(url + path)).status, 200, path);
    });
  });
}
