import { writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { collect } from '../../../common/collect.js';
import { zipFiles } from '../../archives/zips.js';
import type { Feature } from './feature.js';
import { type Inputs, MARK } from './inputs.js';

const reading = (path: string, isLarge = false): Feature => ({
  expected: MARK,
  isLarge,
  bare: (storage) => storage.read(path),
  http: (api) => api.send(`/v1/files/${path}`, { headers: bearer(api.key) }).then((answer) => answer.arrayBuffer()),
  client: async (client) => (await client.files.read(path)).bytes,
  python: () => `client.files.read("${path}").bytes`,
  command: () => ['cat', path],
  library: async (files) => (await files.readBytes(path))?.body,
});

const bearer = (key?: string) => ({ authorization: `Bearer ${key}` });

const readingText = (path: string): Feature => ({
  expected: MARK,
  bare: path.endsWith('.txt') ? async (storage) => new TextDecoder().decode(await storage.read(path)) : undefined,
  http: (api) => api.get(`/v1/text/${path}`),
  client: (client) => client.files.text(path),
  python: () => `client.files.text("${path}")`,
  command: () => ['cat', '--text', path],
  library: async (files) => (await files.view(path))?.text,
});

function uploading(body: Buffer, folder: string): Feature {
  const [path, local] = [`scratch/upload-${body.length}.txt`, join(folder, `upload-${body.length}.txt`)];
  writeFileSync(local, body);
  return {
    expected: path,
    isLarge: true,
    bare: (storage) => storage.write(`scratch/bare-${body.length}.txt`, body).then(() => path),
    http: async (api) => {
      if (body.length < 4_000_000) return api.write(path, body);
      const { url, headers } = (await api.post('/v1/uploads', { path, size: body.length, overwrite: true })).json;
      return (await fetch(url, { method: 'PUT', headers, body: body as BodyInit })).ok && path;
    },
    client: (client) => client.files.write(path, body),
    python: () => `client.files.write("${path}", Path(${JSON.stringify(local)}).read_bytes())`,
    command: () => ['put', local, path],
    library: (files) => files.write(path, body),
  };
}

function unpacking(files: [string, Buffer][]): Feature {
  const from = 'scratch/pack.zip';
  const to = (id: string) => `scratch/unpacked-${id}`;
  return {
    expected: 'scratch/unpacked-',
    isLarge: true,
    setUp: async (api, library) => {
      const zip = zipFiles(Object.fromEntries(files));
      await api.write(from, zip);
      await library.write(from, zip);
    },
    tool: (id) => ['file_access_unzip', { fileName: from, directory: to(id) }],
    command: (id) => ['unzip', from, to(id)],
    library: (files, id) => files.unzip(from, to(id)),
  };
}

function listing(directory: string, expected: string, recursive: boolean, glob?: string): Feature {
  const query = { directory, recursive, ...(glob && { glob }) };
  return {
    expected,
    isLarge: recursive,
    bare: (storage) => storage.list(directory, recursive),
    http: async (api) => {
      const entries: unknown[] = [];
      for (let cursor: string | undefined = ''; cursor !== undefined; ) {
        const { json } = await api.get(
          `/v1/files?${new URLSearchParams({ ...query, recursive: `${recursive}`, cursor })}`,
        );
        entries.push(...json.entries);
        cursor = json.nextCursor;
      }
      return entries;
    },
    client: (client) => collect(client.files.list(query)),
    python: () =>
      `list(client.files.list("${directory}", recursive=bool(${+recursive}), glob="${glob ?? ''}" or None))`,
    adapter: glob ? () => `backend().glob("**/${glob}", "/${directory}")` : undefined,
    command: () => ['ls', directory, ...(recursive ? ['-r'] : []), ...(glob ? ['-g', glob] : [])],
    library: (files) => collect(files.entries(query)),
  };
}

/** Files as bytes and as text. `folder` takes the local copies of what is uploaded. */
export function fileFeatures(inputs: Inputs, folder: string): Record<string, Feature> {
  const lastName = basename(inputs.lastPath);
  const [start, end] = [inputs.huge.length - 65_536, inputs.huge.length];
  return {
    'read 9 KB': { ...reading('small.txt'), adapter: () => 'backend().read("/small.txt", limit=5000)' },
    'read 48 MiB': reading('huge.txt', true),
    'read 64 KiB of 48 MiB': {
      expected: MARK,
      bare: (storage) => storage.readRange('huge.txt', start, end),
      http: (api) => api.read('huge.txt', { range: `bytes=${start}-${end - 1}` }),
      client: async (client) => (await client.files.read('huge.txt', { range: { start, end } })).bytes,
      python: () => `client.files.read("huge.txt", start=${start}, end=${end}).bytes`,
      library: async (files) => (await files.readBytes('huge.txt', { range: { start, end } }))?.body,
    },
    stat: {
      expected: String(end),
      bare: (storage) => storage.size('huge.txt'),
      http: async (api) => (await api.call('HEAD', '/v1/files/huge.txt')).headers.get('x-file-size'),
      client: (client) => client.files.stat('huge.txt'),
      python: () => 'client.files.stat("huge.txt")',
      library: (files) => files.stat('huge.txt'),
    },
    'upload 3 MiB': uploading(inputs.medium, folder),
    'upload 48 MiB': uploading(inputs.huge, folder),
    'list a directory': listing(inputs.lastDirectory, lastName, false),
    'list all': listing('src', lastName, true),
    'glob in all': listing('src', lastName, true, `*${lastName}`),
    'unzip 100 files': unpacking([...inputs.files].slice(0, 100)),
    'text of 12 MiB': { ...readingText('large.txt'), isLarge: true },
    'text of a PDF, again': readingText('book.pdf'),
  };
}
