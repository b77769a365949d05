import { deepStrictEqual } from 'node:assert';
import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { toolSetName } from '../../common/contract/tools.js';
import type { Api } from '../support/api.js';
import { PROJECT_ROOT } from '../support/programs.js';
import type { Corpus } from './corpus.js';
import type { Report } from './report.js';
import type { Rig } from './rig.js';

const HONO = join(PROJECT_ROOT, 'node_modules/hono');

/** Every file of the installed `hono` package. */
function honoFiles(): Corpus {
  const files = readdirSync(HONO, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name));
  return new Map(files.sort().map((file) => [relative(HONO, file).replaceAll('\\', '/'), readFileSync(file)]));
}

async function call(api: Api, name: string, args: object) {
  const { json, text } = await api.tool(`file_access_${name}`, args);
  if (!json.ok) throw new Error(text);
  return json;
}

async function grepRows(api: Api, report: Report): Promise<void> {
  const textOf = async (options: object): Promise<string> =>
    (await call(api, 'grep', { regexPattern: 'Context', ...options })).text;
  for (const caseSensitive of [true, false]) {
    const flags = caseSensitive ? '-rl' : '-rli';
    const theirs = execFileSync('grep', [flags, 'Context'], { cwd: HONO, encoding: 'utf8' });
    const ours = await textOf({ output: 'files', caseSensitive });
    deepStrictEqual(ours.split('\n').sort(), theirs.trimEnd().split('\n').sort());
    const what = `files that mention Context: ${ours.length} characters, over those of grep ${flags}`;
    report.hold(what, ours.length / theirs.length, 'at most', 1.3);
  }
  report.hold('lines that mention Context: bytes', Buffer.byteLength(await textOf({})), 'at most', 20_000);
}

/** How many characters a model must read to get a job done, and how many the tools add to every prompt. */
export async function toolTextRows({ rig, report }: { rig: Rig; report: Report }): Promise<void> {
  const files = honoFiles();
  const { key } = await rig.tenantWith(files);
  await rig.withService(key, async ({ api }) => {
    const wanted = [...files.keys()].filter((path) => /(cookie|jwt)[^/]*$/i.test(path));
    const { text } = await call(api, 'find', { globPattern: '*{cookie,jwt}*' });
    deepStrictEqual(
      text.split('\n').map((row: string) => row.split('\t')[0]),
      wanted,
    );
    report.hold(`find ${wanted.length} of ${files.size} files by name: characters`, text.length, 'at most', 999);
    const everything = await call(api, 'find', { globPattern: '*' });
    report.hold('find every file: characters', everything.text.length, 'at most', 20_000);
    await grepRows(api, report);
    const copied = await call(api, 'copy', { fileName: 'dist/cjs', newName: 'copied', overwrite: true });
    const moved = await call(api, 'move', { fileName: 'copied', newName: 'moved', overwrite: true });
    await call(api, 'delete', { fileName: 'moved', recursive: true });
    const characters = copied.text.length + moved.text.length;
    report.hold(
      `copy and then move ${moved.result.files} files, one call each: characters`,
      characters,
      'at most',
      200,
    );

    for (const set of toolSetName.options) {
      const { text: definitions } = await api.get(`/v1/tools?toolset=${set}`);
      const bar = set === 'files' ? 12_000 : 3000;
      report.hold(`definitions and instructions of ${set}: characters`, definitions.length, 'at most', bar);
    }
  });
}
