import { expect, it } from 'vitest';
import { scratchFolder } from '../../support/backends.js';
import { spawnLambda } from '../../support/lambda.js';
import { makeEpub } from './make-epub.js';
import { readFrozen } from './samples.js';

it('reads the older formats in the Lambda bundle, which has no node_modules', async () => {
  const lambda = await spawnLambda({ AFS_STORAGE: scratchFolder() });
  try {
    const api = await lambda.admin.tenant('t');
    const names = ['contract.doc', 'contract.rtf', 'prices.xls', 'talk.ppt'];
    const files = [
      ...names.map((name) => [name, readFrozen(name)] as const),
      ['a.epub', makeEpub(['10<sup>6</sup>'])] as const,
    ];
    for (const [name, bytes] of files) {
      await api.write(name, bytes);
      expect((await api.get(`/v1/text/${name}`)).text).toContain('10^6');
    }
  } finally {
    await lambda.stop();
  }
});
