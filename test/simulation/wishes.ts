import { makeZip } from '../archives/zips.js';
import { type Answer, type Api, filePath } from '../support/api.js';
import type { Intent } from './ledger.js';
import type { User, World } from './world.js';

/* What users ask for. There are few names, so that requests meet all the time. A new way to write files belongs here. */

const DIRECTORIES = ['a', 'b', 'c'];
/** `d` is sometimes a file and sometimes a directory. */
const NAMES = ['1', '1', '1', '2', '2', '2', '3', '3', '4', '4', 'd/5', 'd/5', 'd'];

export interface Wish {
  intent: Intent;
  /** The same wish as a call of a tool, and as a route. It has at least one of the two. */
  tool?: [name: string, args: object];
  route?(api: Api, headers: Record<string, string>): Promise<Answer>;
}

/** `aim` is the file that it should be about. */
export function makeWish(world: World, user: User, kind = pickKind(world, user), aim?: string): Wish {
  const { dice, ledger } = world;
  const { files } = user.draft ?? ledger;
  const existing = [...files.keys()].filter((key) =>
    DIRECTORIES.some((name) => key.startsWith(`${user.home}${name}/`)),
  );
  const anyFile = () => `${user.home}${dice.pick(DIRECTORIES)}/${dice.pick(NAMES)}`;
  const path = aim ?? (existing.length > 0 && dice.chance(0.8) ? dice.pick(existing) : anyFile());
  const directory = path.slice(0, user.home.length + 1);
  const otherDirectory = dice.pick(DIRECTORIES.map((name) => user.home + name).filter((name) => name !== directory));
  const named = (key: string) => key.slice(user.top.length);
  const fileName = named(path);

  const transfer = (kind: 'move' | 'copy', from: string, to: string): Wish => {
    const overwrite = dice.chance(0.5);
    return {
      intent: { kind, path: from, to, overwrite },
      tool: [`file_access_${kind}`, { fileName: named(from), newName: named(to), overwrite }],
      route: (api, headers) => api.post(`/v1/${kind}`, { from: named(from), to: named(to), overwrite }, headers),
    };
  };
  const fileTarget = () => (dice.chance(0.6) ? otherDirectory + path.slice(directory.length) : anyFile());

  switch (kind) {
    case 'write': {
      const [key, line] = [anyFile(), world.newLine(user)];
      return {
        intent: { kind, path: key, line },
        tool: ['file_access_write', { fileName: named(key), content: `${line}\n`, overwrite: true }],
        route: (api, headers) => api.write(named(key), `${line}\n`, headers),
      };
    }
    case 'createDocument': {
      const [key, line] = [`${directory}/6.csv`, world.newLine(user)];
      const args = { fileName: named(key), markdown: `| ${line} |\n|---|`, overwrite: true };
      return { intent: { kind: 'write', path: key, line }, tool: ['file_access_create_document', args] };
    }
    case 'append': {
      const line = world.newLine(user);
      return { intent: { kind, path, line }, tool: ['file_access_append', { fileName, content: `${line}\n` }] };
    }
    case 'edit': {
      const [old, line] = [dice.pick(files.get(path)?.after ?? []) ?? 'nothing', world.newLine(user)];
      const args = { fileName, oldString: `${old}\n`, newString: `${line}\n` };
      return { intent: { kind, path, line, old }, tool: ['file_access_replace', args] };
    }
    case 'delete':
      return {
        intent: { kind, path },
        tool: ['file_access_delete', { fileName }],
        route: (api, headers) => api.remove(fileName, headers),
      };
    case 'writeMany':
    case 'deleteMany': {
      const writes = kind === 'writeMany';
      const parts = [...new Set([path, anyFile(), anyFile()])].map(
        (path): Intent =>
          writes
            ? { kind: 'write', path, line: world.newLine(user), executable: dice.pick([true, true, false, undefined]) }
            : { kind: 'delete', path },
      );
      const files = parts.map(({ path, line, executable }) => ({
        path: named(path),
        ...(writes && { content: btoa(`${line}\n`), overwrite: dice.chance(0.8), executable }),
      }));
      return {
        intent: { kind: 'batch', parts },
        route: (api, headers) => api.post(`/v1/batch/${writes ? 'write' : 'delete'}`, { files }, headers),
      };
    }
    case 'unzip': {
      const overwrite = dice.chance(0.7);
      const parts = [...new Set([dice.pick(NAMES), dice.pick(NAMES), dice.pick(NAMES)])].map(
        (name): Intent => ({
          kind: 'write',
          path: `${directory}/${name}`,
          line: world.newLine(user),
          executable: dice.pick([true, false, undefined]),
        }),
      );
      const entries = parts.map(({ path, line, executable }) => ({
        name: path.slice(directory.length + 1),
        content: `${line}\n`,
        mode: executable === undefined ? undefined : executable ? 0o100755 : 0o100644,
      }));
      const [from, to] = [world.storeZip(user, makeZip(entries)), directory].map(named);
      return {
        intent: { kind, parts, overwrite },
        tool: ['file_access_unzip', { fileName: from, directory: to, overwrite }],
        route: (api, headers) => api.post('/v1/unzip', { from, to, overwrite }, headers),
      };
    }
    case 'removeTree':
      return {
        intent: { kind, path: directory },
        tool: ['file_access_delete', { fileName: named(directory), recursive: true }],
        route: (api, headers) =>
          api.call('DELETE', `/v1/directories/${named(directory)}?recursive=true`, undefined, headers),
      };
    case 'purge': {
      const query = dice.pick(['', '?keepCurrent=true']);
      return {
        intent: { kind, path, keepCurrent: query !== '' },
        route: (api, headers) => api.call('DELETE', `/v1/versions/${fileName}${query}`, undefined, headers),
      };
    }
    case 'rewind': {
      const time = Math.min(dice.pick(ledger.writes.slice(-30))?.time ?? Infinity, Date.now() - 1);
      const top = dice.chance(0.6) ? user.home.slice(0, -1) : directory;
      const body = { at: new Date(time).toISOString(), directory: named(top) };
      return { intent: { kind, path: top, time }, route: (api, headers) => api.post('/v1/restore', body, headers) };
    }
    case 'restore': {
      const key = anyFile();
      return {
        intent: { kind, path: key },
        route: (api, headers) => api.post(`/v1/versions/${named(key)}`, {}, headers),
      };
    }
    case 'moveFile':
      return transfer('move', path, fileTarget());
    case 'copyFile':
      return transfer('copy', path, fileTarget());
    case 'moveDirectory':
      return transfer('move', directory, otherDirectory);
    case 'copyDirectory':
      return transfer('copy', directory, otherDirectory);
    default:
      return {
        intent: { kind: 'read' },
        tool: ['file_access_read', { fileName }],
        route: (api) => api.get(filePath(fileName)),
      };
  }
}

const pickKind = ({ dice }: World, { draft }: User): string =>
  dice.weighted([
    [10, 'write'],
    [3, 'createDocument'],
    [draft ? 40 : 16, 'append'],
    [draft ? 12 : 6, 'edit'],
    [4, 'delete'],
    [5, 'writeMany'],
    [2, 'deleteMany'],
    [5, 'unzip'],
    [2, 'removeTree'],
    [draft ? 0 : 2, 'purge'],
    [draft ? 0 : 4, 'rewind'],
    [draft ? 0 : 1, 'restore'],
    [12, 'moveFile'],
    [5, 'copyFile'],
    [12, 'moveDirectory'],
    [6, 'copyDirectory'],
    [2, 'read'],
  ]);
