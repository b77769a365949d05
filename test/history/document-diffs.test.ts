import { randomBytes } from 'node:crypto';
import { expect, it } from 'vitest';
import type { PlannedChange } from '../../functions/files/write-options.js';
import { makeImage } from '../documents/make-image.js';
import { makeDocx, makePptx, paragraph, zipOf } from '../documents/make-office.js';
import { makeLockedPdf, makePdf } from '../documents/make-pdf.js';
import { makeXlsx } from '../documents/make-xlsx.js';
import { inSet, withFiles } from './history-setup.js';

const docx = (text: string) => makeDocx([paragraph('Terms'), paragraph(text)]);

/** Replaces a file, and gives the diff that its change set shows, which must be the one that an approval shows. */
async function replace(path: string, before: string | Uint8Array, after: string | Uint8Array): Promise<string> {
  const { files, history } = await withFiles({});
  await files.write(path, before);
  let planned: string | undefined;
  const inspect = async (change: PlannedChange) => {
    planned = await change.diff();
  };
  await files.write(path, after, { ...inSet, inspect });
  expect(Buffer.from((await files.readBytes(path)).body).equals(Buffer.from(after))).toBe(true);
  expect((await history.changeSet('set')).files).toEqual([{ path, kind: 'changed', diff: planned }]);
  return planned;
}

it('compares the text of a Word document', async () => {
  expect(await replace('a.docx', docx('Pay in 30 days.'), docx('Pay in 60 days.'))).toBe(
    '--- a/a.docx\n+++ b/a.docx\n@@ -1,2 +1,2 @@\n Terms\n-Pay in 30 days.\n+Pay in 60 days.\n',
  );
});

it.each([
  ['a.pdf', (text: string) => makePdf([[text]])],
  ['a.xlsx', (text: string) => makeXlsx({ Costs: [['Item'], [text]] })],
  ['a.pptx', (text: string) => makePptx([[text]])],
  ['no-ending', docx],
])('compares the text of %s', async (path, make) => {
  expect(await replace(path, make('Apples'), make('Pears'))).toMatch(/\n-.*Apples.*\n\+.*Pears/);
});

it('says so when the bytes changed and the text did not', async () => {
  const sentence = /^No diff: the bytes changed, but the text did not \(/;
  expect(await replace('a.pdf', makePdf([['Same']]), makePdf([[{ text: 'Same', x: 90 }]]))).toMatch(sentence);
  expect(await replace('a.txt', 'same\n', '\ufeffsame\n')).toMatch(sentence);
});

it('names the version that cannot be read, and the cause', async () => {
  expect(await replace('a.pdf', makePdf([['Open']]), makeLockedPdf())).toMatch(
    /^No diff: the new version cannot be read\. The file "a.pdf" is protected by a password/,
  );
  expect(await replace('a.docx', docx('Cut').subarray(0, 200), docx('Whole'))).toMatch(
    /^No diff: the old version cannot be read\. The file "a.docx" is damaged/,
  );
});

it('gives a sentence for an image, another binary file, and a text with too many changes', async () => {
  const notText = /^No diff: the file is not text \(\d+ bytes before, \d+ after\)\.$/;
  expect(await replace('a.png', makeImage('png', 2, 2), makeImage('png', 3, 3))).toMatch(notText);
  expect(await replace('a.zip', zipOf({ a: '1' }), zipOf({ a: '2' }))).toMatch(notText);
  const many = 'x\n'.repeat(4_000_000);
  expect(await replace('a.txt', `a\n${many}b\n`, `A\n${many}B\n`)).toMatch(/^No diff: too much of the file changed/);
});

it('compares a document that is larger than a text file may be, but not a text of that size', async () => {
  const padding = `/Padding (${randomBytes(9 * 1024 * 1024).toString('hex')})`;
  expect(await replace('a.pdf', makePdf([['Apples']], padding), makePdf([['Pears']]))).toContain('-Apples\n+Pears');
  for (const path of ['a.txt', 'a.pdf'])
    expect(await replace(path, Buffer.from(padding), 'x')).toBe('No diff: the file is too large.');
});

it('shows all the text of a new or deleted document, and none of a moved one', async () => {
  const { files, history } = await withFiles({});
  await files.write('deleted.docx', docx('Old'));
  await files.write('from.docx', docx('Kept'));
  await files.write('created.docx', docx('New'), inSet);
  await files.delete('deleted.docx', inSet);
  await files.move('from.docx', 'to.docx', inSet);
  expect((await history.changeSet('set')).files.map(({ diff }) => diff)).toEqual([
    '--- /dev/null\n+++ b/created.docx\n@@ -0,0 +1,2 @@\n+Terms\n+New\n',
    '--- a/deleted.docx\n+++ /dev/null\n@@ -1,2 +0,0 @@\n-Terms\n-Old\n',
    '--- a/from.docx\n+++ b/to.docx\n',
  ]);
});
