import { expect, it } from 'vitest';
import { commandForSuite } from './command.js';

const { afs, json, client, server } = await commandForSuite();

it('says how to switch links on, and then makes, lists and ends one', async () => {
  await client.files.write('report.csv', 'a,b\n');
  expect(await afs('link report.csv')).toMatchObject({ code: 4, errors: expect.stringContaining('links=true') });
  expect((await afs(`tenants set ${server.keys.tenant} links=true`)).output).toContain('links=true');

  const { output, errors } = await afs('link report.csv --expires-in 12h');
  const url = output.trim();
  expect(await (await fetch(url)).text()).toBe('a,b\n');
  const [{ id, createdAt, expiresAt }] = await json('link list');
  expect([Date.parse(expiresAt) - Date.parse(createdAt), errors]).toEqual([
    12 * 3_600_000,
    expect.stringContaining(`link end ${id}`),
  ]);
  expect((await afs(['link', 'end', url])).output).toBe(`Ended ${id}.\n`);
  expect((await fetch(url)).status).toBe(404);
});
