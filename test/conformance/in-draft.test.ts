import { afterEach, beforeAll, describe, expect } from 'vitest';
import { Client } from '../../clients/typescript/index.js';
import { readTree } from '../drafts/support.js';
import type { Api } from '../support/api.js';
import { openService } from '../support/service.js';
import { conformsAsAgentFileStore } from './store-suite.js';

/** The suite uses these names, some for a file where this has a directory, and the reverse. */
const DELETED = ['a.txt', 'd/a', 'd/old', 'dir', 'empty/x', 'f', 'file/old', 'n/a.md', 'n/two.md', 'nowhere/x'];

// object-store.test.ts holds a draft's store to the same terms over every back end, so memory is enough here.
describe('RemoteAgentFileStore in a draft', () => {
  let admin: Api;
  let real: Api;
  let count = 0;
  beforeAll(async () => {
    ({ admin } = await openService());
  });

  describe.each([
    ['no files', []],
    ['files that it has deleted', DELETED],
  ])('over %s', (_, paths: string[]) => {
    afterEach(async () => {
      expect(await readTree(real)).toEqual(Object.fromEntries(paths.map((path) => [path, 'two'])));
    });

    conformsAsAgentFileStore(async () => {
      real = await admin.tenant(`t${++count}`);
      await Promise.all(paths.map((path) => real.write(path, 'two')));
      const url = 'http://127.0.0.1';
      const fetch = (target, init) => real.send(String(target).slice(url.length), init);
      const { store } = new Client({ url, key: real.key, draft: 'd', fetch });
      await Promise.all(paths.map((path) => store.deleteFile(path)));
      return store;
    });
  });
});
