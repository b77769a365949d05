import { randomBytes } from 'node:crypto';
import type { FileEntry } from '../../../common/contract/files.js';
import type { Check } from './check.js';
import { type Connection, expectStatus, fileRoute } from './connection.js';

const binaryBytes = () => Buffer.concat([Buffer.alloc(16), Buffer.from([0xff]), randomBytes(100_000)]);

async function roundTrip(api: Connection, path: string, content: string | Uint8Array): Promise<void> {
  await api.write(path, content);
  await api.expectContent(path, content);
}

/** What a gateway or a proxy in front of the service could change. */
export const gatewayChecks: Record<string, Check> = {
  'an empty file': ({ tenant }) => roundTrip(tenant.api, 'empty.txt', ''),

  'Unicode paths': async ({ tenant: { api } }) => {
    const directory = '日记 100%25 a+b';
    const path = `${directory}/café #1?|;🙂.md`;
    await roundTrip(api, path, 'héllo');
    const route = `/v1/files?directory=${encodeURIComponent(directory)}`;
    const { entries } = await api.json<{ entries: FileEntry[] }>('GET', route);
    if (entries[0]?.path !== path) throw new Error('The file is listed under another name than it was given.');
  },

  'binary bytes': ({ tenant }) => roundTrip(tenant.api, 'bytes.bin', binaryBytes()),

  'binary bytes with no Content-Type': async ({ tenant: { api } }) => {
    const bytes = binaryBytes();
    const reply = expectStatus(await api.send('PUT', fileRoute('untyped.bin'), bytes), 'The write', 200, 400);
    if (reply.status === 400)
      return 'The gateway takes them for text, so they are refused. Always send a Content-Type.';
    await api.expectContent('untyped.bin', bytes);
    return undefined;
  },

  "a file's size by HEAD": async ({ tenant: { api } }) => {
    await api.write('sized.txt', '12345');
    const { headers } = expectStatus(await api.send('HEAD', fileRoute('sized.txt')), 'HEAD', 200);
    if (headers.get('x-file-size') !== '5') throw new Error('X-File-Size is missing or wrong. Let that header pass.');
  },

  'a range of bytes': async ({ tenant: { api } }) => {
    await api.write('ranged.txt', '0123456789');
    const reply = await api.send('GET', fileRoute('ranged.txt'), undefined, { range: 'bytes=2-4' });
    if (expectStatus(reply, 'The read', 206).bytes.toString() !== '234') throw new Error('Other bytes came back.');
  },

  'an unknown route is a 404': async ({ tenant: { api } }) => {
    const reply = await api.send('GET', '/no-such-route');
    if (reply.status === 404 && reply.bytes.includes('"not_found"')) return undefined;
    return `The gateway answers ${reply.status} by itself. That is normal if routeRoots is set.`;
  },

  // Streamed answers with no body have been reported to hang.
  "MCP's empty 202": async ({ tenant: { api } }) => {
    const notification = JSON.stringify({ jsonrpc: '2.0', method: 'notifications/initialized' });
    const headers = { 'content-type': 'application/json', accept: 'application/json, text/event-stream' };
    const { bytes } = expectStatus(await api.send('POST', '/mcp', notification, headers), 'A notification', 202);
    if (bytes.length > 0) throw new Error(`The answer should be empty, and has ${bytes.length} bytes.`);
  },
};
