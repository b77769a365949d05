import { describe, expect, it } from 'vitest';
import { documentText } from '../../functions/documents/convert.js';
import { linesIn } from './convert.js';
import { makeDocx, makePptx, zipOf } from './make-office.js';
import { makeXlsx } from './make-xlsx.js';

describe.each([
  ['a.docx', makeDocx(['Hello'])],
  ['a.xlsx', makeXlsx({ A: [['Hello']] })],
  ['a.pptx', makePptx([['Hello']])],
])('the end of %s', (name, file) => {
  it.each([
    ['a line end', Buffer.from('\n')],
    ['a web page', Buffer.from('<html><body>Done</body></html>')],
    ['long padding', Buffer.alloc(100_000)],
  ])('may be followed by %s', async (_, extra) => {
    expect(await linesIn(Buffer.concat([file, extra]))).toEqual(await linesIn(file));
  });

  it.each([1, 22, 100])('is damaged when %i bytes are cut off', async (count) => {
    await expect(documentText(file.subarray(0, -count), name)).rejects.toThrow('damaged');
  });
});

it('does not take a document inside a file that is cut off for the file', async () => {
  const outer = zipOf({ 'word/embeddings/inner.docx': makeDocx(['Inner']), 'word/document.xml': '<a/>' }, 0);
  await expect(documentText(outer.subarray(0, -30), 'a.docx')).rejects.toThrow('damaged');
});
