import { basename } from 'node:path';
import type { Feature } from './feature.js';
import { type Inputs, MARK } from './inputs.js';

const calling = (name: string, args: object, expected = MARK): Feature => ({ expected, tool: () => [name, args] });

/** The peer of a tool that gives a part of a file reads all of the file, as the tool has to. */
const readingPart = (fileName: string, name: string, args: object): Feature => ({
  ...calling(name, { fileName, ...args }),
  bare: (storage) => storage.read(fileName),
});

function editing(source: string, isLarge: boolean): Feature {
  const path = `scratch/edit-${source}`;
  const change = (id: string) => ({ oldString: MARK, newString: `${MARK} ${id}` });
  return {
    expected: path,
    isLarge,
    setUp: async (api, library) => {
      await api.post('/v1/copy', { from: source, to: path, overwrite: true });
      await library.copy(source, path, { overwrite: true });
    },
    bare: async (storage, id) => {
      const text = new TextDecoder().decode(await storage.read(path));
      await storage.write(`${path}.bare`, Buffer.from(text.replace(MARK, change(id).newString)));
      return path;
    },
    tool: (id) => ['file_access_replace', { fileName: path, ...change(id) }],
    adapter: (id) => `backend().edit("/${path}", "${MARK}", "${change(id).newString}")`,
    library: (files, id) => files.replace(path, { oldText: MARK, newText: change(id).newString }),
  };
}

export function toolFeatures({ large, lastPath }: Inputs): Record<string, Feature> {
  const lastLine = large.toString().split(/\r\n|\r|\n/).length - 1;
  const lastName = basename(lastPath);
  const [editSmall, editLarge] = [editing('small.txt', false), editing('large.txt', true)];
  const changingLarge = (name: string, args: (id: string) => object): Feature => ({
    ...editLarge,
    tool: (id) => [name, { fileName: editLarge.expected, ...args(id) }],
    adapter: undefined,
    library: undefined,
  });
  return {
    'tool definitions': {
      expected: 'file_access_read',
      http: (api) => api.get('/v1/tools'),
      client: (client) => client.tools.list(),
      python: () => 'client.tools.list()',
    },
    'tool: read 9 KB': readingPart('small.txt', 'file_access_read', {}),
    'tool: read the end of 12 MiB': {
      ...readingPart('large.txt', 'file_access_read', { offset: large.toString().length - 9000 }),
      isLarge: true,
    },
    'tool: read the last lines of 12 MiB': {
      ...readingPart('large.txt', 'file_access_read_lines', { startLine: lastLine - 100 }),
      adapter: () => `backend().read("/large.txt", offset=${lastLine - 100})`,
      isLarge: true,
    },
    'tool: find': { ...calling('file_access_find', { globPattern: `*${lastName}` }, lastName), isLarge: true },
    'tool: edit 9 KB': editSmall,
    'tool: edit 12 MiB': editLarge,
    'tool: replace a line of 12 MiB': changingLarge('file_access_replace_lines', (id) => ({
      edits: [{ line_number: lastLine - 100, new_line: `${id}\n` }],
    })),
    'tool: append to 12 MiB': changingLarge('file_access_append', (id) => ({ content: `${id}\n` })),
    'classic: read': calling('FileAccess_ReadFile', { fileName: 'small.txt' }),
    'workspace: read': calling('READ', { path: 'small.txt' }),
    'memory: view a file': calling('memory', { command: 'view', path: '/memories/a.txt' }),
    'memory: view the directory': calling('memory', { command: 'view', path: '/memories' }, 'a.txt'),
  };
}
