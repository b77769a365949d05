import { execFileSync } from 'node:child_process';
import { chmodSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { FileSystemAgentFileStore } from '../../functions/index.js';
import { DiskObjectStore } from '../../functions/storage/disk/disk-store.js';
import { filesIn, scratchFolder } from '../support/backends.js';
import { asciiPdf } from '../views/samples.js';

/** Gives a file new bytes and keeps its time to the nanosecond, in place as `cp -p` does, or by a rename as `rsync` does. */
function replaceKeepingTime(path: string, content: string | Uint8Array, how: string): void {
  const fresh = join(scratchFolder(), 'fresh');
  writeFileSync(fresh, content);
  execFileSync('touch', ['-r', path, fresh]);
  if (how === 'in place') execFileSync('cp', ['-p', fresh, path]);
  else renameSync(fresh, path);
}

async function textsOfVersions(files: ReturnType<typeof filesIn>, path: string) {
  const { versions } = await files.history().versions(path);
  return Promise.all(versions.map(({ versionId }) => files.readText(path, { versionId })));
}

describe.each(['in place', 'by a rename'])('a file that is replaced %s by one of the same size and time', (how) => {
  async function replacedFile() {
    const root = scratchFolder();
    const files = filesIn(new DiskObjectStore(root), { author: 'ann' });
    const first = await files.write('f', 'one');
    replaceKeepingTime(join(root, 'files/t/f'), 'two', how);
    return { root, files, first };
  }

  it('has another ETag and version, and the old version keeps its bytes', async () => {
    const { files, first } = await replacedFile();
    const now = await files.stat('f');
    expect([now?.etag === first.etag, now?.versionId === first.versionId]).toEqual([false, false]);
    expect(await files.readText('f', { versionId: first.versionId })).toBe('one');
    await expect(files.write('f', 'lost', { ifMatch: [first.etag as string] })).rejects.toMatchObject({
      code: 'precondition_failed',
    });
    const { versions } = await files.history().versions('f');
    expect(versions.map(({ versionId, author }) => [versionId, author])).toEqual([
      [now?.versionId, undefined],
      [first.versionId, 'ann'],
    ]);
  });

  it('is kept as a version by an overwrite, and comes back with its undo', async () => {
    const { files } = await replacedFile();
    await files.write('f', 'new', { changeSet: { id: 'set' } });
    expect(await textsOfVersions(files, 'f')).toEqual(['new', 'two', 'one']);
    await files.history().undo('set');
    expect(await files.readText('f')).toBe('two');
  });

  it('is kept each time, also when the first bytes come back', async () => {
    const { root, files } = await replacedFile();
    for (const content of ['six', 'one']) {
      await textsOfVersions(files, 'f');
      replaceKeepingTime(join(root, 'files/t/f'), content, how);
    }
    await files.delete('f');
    expect(await textsOfVersions(files, 'f')).toEqual([null, 'one', 'six', 'two', 'one']);
  });

  it('is converted and searched again, though the store never wrote it', async () => {
    const root = scratchFolder();
    const store = new FileSystemAgentFileStore(root);
    const [before, after] = [asciiPdf('Pay 100'), asciiPdf('Pay 900')];
    expect(after.length).toBe(before.length);
    const found = async () => (await store.searchFiles('', 'Pay')).map(({ matchingLines }) => matchingLines[0]?.line);
    writeFileSync(join(root, 'a.pdf'), before);
    expect(await found()).toEqual(['Pay 100']);
    replaceKeepingTime(join(root, 'a.pdf'), after, how);
    expect(await found()).toEqual(['Pay 900']);
  });
});

it('keeps the version and its author through a change of permissions, and in a copy of the folder', async () => {
  const [root, copy] = [scratchFolder(), scratchFolder()];
  const { versionId } = await filesIn(new DiskObjectStore(root), { author: 'ann' }).write('f', 'one');
  chmodSync(join(root, 'files/t/f'), 0o600);
  execFileSync('cp', ['-pR', `${root}/.`, copy]);
  for (const folder of [root, copy]) {
    const files = filesIn(new DiskObjectStore(folder));
    expect((await files.stat('f'))?.versionId).toBe(versionId);
    expect((await files.history().versions('f')).versions).toMatchObject([{ versionId, author: 'ann' }]);
  }
});
