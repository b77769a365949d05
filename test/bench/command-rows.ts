import { deepStrictEqual } from 'node:assert';
import { randomBytes } from 'node:crypto';
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import pMap from 'p-map';
import { collect } from '../../common/collect.js';
import { randomId } from '../../common/ids.js';
import { digest } from '../../functions/storage/digest.js';
import { keyOf, listAll } from '../../functions/storage/listing.js';
import { buildAfs, findRclone, type Program } from './command-programs.js';
import type { Corpus } from './corpus.js';
import { addInTurns } from './report.js';
import { type Bench, BUCKET, type Rig } from './rig.js';

export const COMMANDS = ['push', 'push-again', 'pull', 'pull-again', 'cp', 'mv', 'rm'] as const;
type CommandName = (typeof COMMANDS)[number];

export interface CommandOptions {
  commands?: CommandName[];
  commandFiles: number;
  commandBytes?: number[];
}

/** Where one run works. Its files start in the directory `from` or the folder `source`. */
interface Places {
  from: string;
  to: string;
  source: string;
  target: string;
}

interface Row {
  afs(places: Places): string[];
  rclone(places: Places): string[];
  startsStored: boolean;
  /** The command has been run once before it is timed, so it finds nothing to do. */
  isRepeat?: boolean;
  /** Where the files must be afterwards. The other places must be empty. */
  endsIn: ('from' | 'to' | 'target')[];
  /** The most that our time may be over rclone's. */
  bar?: number;
}

const PUSH: Row = {
  afs: ({ source, to }) => ['push', source, to],
  rclone: ({ source, to }) => ['copy', source, to, '--checksum'],
  startsStored: false,
  endsIn: ['to'],
};

const PULL: Row = {
  afs: ({ from, target }) => ['pull', from, target],
  rclone: ({ from, target }) => ['copy', from, target, '--checksum'],
  startsStored: true,
  endsIn: ['from', 'target'],
};

/** Without these, rclone needs a HEAD of each copy that it has made. */
const UNCHECKED = ['--ignore-size', '--ignore-checksum'];

const ROWS: Record<CommandName, Row> = {
  push: { ...PUSH, bar: 1.5 },
  'push-again': { ...PUSH, isRepeat: true },
  pull: { ...PULL, bar: 2.5 },
  'pull-again': { ...PULL, isRepeat: true },
  cp: {
    afs: ({ from, to }) => ['cp', from, to],
    rclone: ({ from, to }) => ['copy', from, to, ...UNCHECKED],
    startsStored: true,
    endsIn: ['from', 'to'],
    bar: 2,
  },
  mv: {
    afs: ({ from, to }) => ['mv', from, to],
    rclone: ({ from, to }) => ['move', from, to, ...UNCHECKED],
    startsStored: true,
    endsIn: ['to'],
    bar: 1.8,
  },
  // `rclone purge` would remove the old versions too, which `afs rm` keeps.
  rm: {
    afs: ({ from }) => ['rm', '-r', from],
    rclone: ({ from }) => ['delete', from],
    startsStored: true,
    endsIn: [],
    bar: 2,
  },
};

const fingerprints = (files: Iterable<readonly [string, Uint8Array]>): string[] =>
  [...files].map(([path, body]) => `${path} ${digest(body)}`).sort();

async function readStored({ direct }: Rig, prefix: string) {
  const read = async (key: string) =>
    [key.slice(prefix.length), (await direct.get(key))?.body ?? Buffer.from('missing')] as const;
  return pMap((await collect(listAll(direct, { prefix }))).map(keyOf), read, { concurrency: 16 });
}

const readFolder = (folder: string) =>
  readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name))
    .map((file) => [relative(folder, file), readFileSync(file)] as const);

/** The `afs` command against rclone. Each run is a new process, whose start counts, and its result is checked. */
export async function commandRows(bench: Bench & CommandOptions & { rounds: number }): Promise<void> {
  const { rig, report, rounds, commands = COMMANDS, commandFiles: count, commandBytes: sizes = [2000] } = bench;
  const files: Corpus = new Map(
    Array.from({ length: count }, (_, at) => [
      `part${Math.floor(at / 50)}/file${at}.bin`,
      randomBytes(sizes[at % sizes.length]),
    ]),
  );
  const expected = fingerprints(files);
  const source = join(rig.folder, 'source');
  for (const [path, body] of files) {
    mkdirSync(dirname(join(source, path)), { recursive: true });
    writeFileSync(join(source, path), body);
  }
  const [aimAfs, rclone] = [await buildAfs(rig), findRclone(rig)];
  const { id, key } = await rig.tenantWith(new Map([['name', Buffer.from(randomId())]]));
  const prefix = `files/${id}/`;

  const timeRun = async (row: Row, side: 'afs' | 'rclone', program: Program) => {
    const [from, to, target] = [randomId(), randomId(), join(rig.folder, randomId())];
    const spell = (directory: string) => (side === 'afs' ? directory : `store:${BUCKET}/${prefix}${directory}/`);
    const args = row[side]({ from: spell(from), to: spell(to), source, target });
    mkdirSync(target);
    if (row.startsStored)
      await pMap(files, ([path, body]) => rig.put(`${prefix}${from}/${path}`, body), { concurrency: 16 });
    if (row.isRepeat) await program(...args);
    const sample = await rig.measure(() => program(...args));
    const found = {
      from: await readStored(rig, `${prefix}${from}/`),
      to: await readStored(rig, `${prefix}${to}/`),
      target: readFolder(target),
    };
    for (const place of ['from', 'to', 'target'] as const)
      deepStrictEqual(fingerprints(found[place]), row.endsIn.includes(place) ? expected : [], `${side} ${args[0]}`);
    rmSync(target, { recursive: true });
    return sample;
  };

  await rig.withService(key, async ({ url }) => {
    const afs = aimAfs(url, key);
    await afs('ls');
    for (const command of commands) {
      const row = ROWS[command];
      const [ours, theirs] = ['afs', 'rclone'].map((side) => `${side} ${command}, ${count.toLocaleString('en')} files`);
      const figures = await addInTurns(report, rounds, {
        [ours]: () => timeRun(row, 'afs', afs),
        [theirs]: () => timeRun(row, 'rclone', rclone),
      });
      if (row.bar)
        report.hold(`${ours}: time over rclone's`, figures[ours].ms / figures[theirs].ms, 'at most', row.bar);
    }
  });
}
