import { expect, it } from 'vitest';
import { repeatReport, WORKBOOK } from './samples.js';
import { make, toTable } from './support.js';

const WITHOUT_IMAGE = repeatReport(1);
const getBody = async (markdown: string) => (await make('docx', markdown)).parts['word/document.xml'];
/** All the text that the body holds, with its line breaks. */
const readText = (body: string) =>
  body
    .replaceAll('<w:br/>', '\n')
    .replace(/<[^>]*>/g, '')
    .replace(/&(\w+);/g, (_, name) => ({ lt: '<', gt: '>', amp: '&', quot: '"', apos: "'" })[name]);

it('gives real headings, lists, tables, links, footnotes and page numbers', async () => {
  const { text, parts } = await make('docx', WITHOUT_IMAGE);
  for (const expected of [
    '# Quarterly report\nTo: The board\nFrom: Finance & Planning\n',
    'was wrapped by an editor',
    '~~struck words~~, inline code, 10^6',
    'Link: https://example.com/a?b=1&c=2',
    '| North | 1,200 | $48,000.50 | 40% |',
    "1. Close the books\n  - Match the bank's lines\n    - Even the small ones",
    '2. Send the report\n  1. To the board\n  2. To the auditors',
    '### A list that starts again\n7. Seven\n8. Eight\n☒ Done\n☐ Still open',
    '[^1]: From the ledger',
  ])
    expect(text).toContain(expected);
  expect(parts['word/footer1.xml']).toContain('w:instr="PAGE"');
  expect(parts['docProps/core.xml']).toContain('<dc:title>Quarterly report<');
  const [, anchor] = /w:anchor="(\w+)"/.exec(parts['word/document.xml']);
  expect(parts['word/document.xml']).toMatch(new RegExp(`>Figures</w:t></w:r><w:bookmarkStart w:name="${anchor}"`));
});

it('refers only to styles, numberings and relationships that it defines', async () => {
  const { parts } = await make('docx', WITHOUT_IMAGE);
  for (const name of ['document', 'footnotes', 'footer1']) {
    const xml = parts[`word/${name}.xml`];
    for (const [, id] of xml.matchAll(/Style w:val="(\w+)"/g)) expect(parts['word/styles.xml']).toContain(`Id="${id}"`);
    for (const [, id] of xml.matchAll(/numId w:val="(.*?)"/g))
      expect(parts['word/numbering.xml']).toContain(`numId="${id}"`);
    for (const [, id] of xml.matchAll(/r:id="(\w+)"/g))
      expect(parts[`word/_rels/${name}.xml.rels`]).toContain(`"${id}"`);
  }
});

it.each([
  ['1. a\n2. b\n\ntext\n\n1. c', '1. a\n2. b\ntext\n1. c'],
  ['1. a\n1. b\n1. c', '1. a\n2. b\n3. c'],
  ['0. a\n3. b\n4. c', '0. a\n3. b\n4. c'],
  ['- a\n  1. b\n- c\n\n  5. d\n- e\n  1. f', '- a\n  1. b\n- c\n  5. d\n- e\n  1. f'],
  ['2) a\n3) b', '2) a\n3) b'],
])('numbers %j as it was typed', async (markdown, expected) => {
  expect((await make('docx', markdown)).text).toContain(expected);
});

it.each([
  'It costs $5 or $10, and US$ 3.',
  '3~5 days or 7~9 days, ~20 people',
  '2*3*4 = 24, price*qty*rate, (a+b)*c*d and x**2 + y**2',
  'count(*) and sum(*), in/*.csv and out/*.txt, __init__.py and __call__()',
  '\\\\server\\finance\\_q4\\*.xlsx and C:\\Users\\me\\.ssh',
  ...['• b', '(b) c', '2.1 Terms', 'Action: b'].map((item) => `${'a '.repeat(30)}a\n${item}`),
  `${'A '.repeat(30)}sentence.\nAnother.`,
  '$a_1 * b_1 * c_1$ and $$\\{x\\} * y * z$$ and \\(\\alpha * b * c\\)',
  'List<String>, a<b>c and <your name>',
  '<script>alert(1)</script>',
  '<table><tr><td>1</td></tr></table>',
  '[Note]: urgent',
  'A mark[^1] with no note',
  '?a=1&copy=2 and &notes;',
  '{default-bullet-numbering-0} CURRENT',
  'Line one\nline two',
])('keeps %j as it was typed', async (markdown) => {
  expect(readText(await getBody(markdown))).toBe(markdown);
});

it.each([
  ['&lt;b&gt; &amp;lt; &#8364; &#38;amp; `&amp;` \\*', '<b> &lt; € &amp; &amp; *', ''],
  ['*a* __b__ **c**, **重要：**は**「大」**で C:\\\\d\\_e', 'a b c, 重要：は「大」で C:\\d_e', ''],
  ['[a][b]\n\n[b]: https://example.com', 'a', ''],
  ['\ufeff---\r\ntitle: A\r\n---\r\nb', 'title: Ab', ''],
  ['a<!-- secret -->b', 'ab', 'HTML comments were left out'],
  ['<div align="center">\n<b>a</b>\n</div>', 'a', 'left out, and their text was kept: "<div>"'],
  ['a\0b\x1bc\uffff', 'a\ufffdb\ufffdc\ufffd', 'Control characters'],
  ['a\n\n[^x]: unused', 'a[^x]: unused', 'does not cite'],
  ['![Logo](https://example.com/a.png)', 'Logo', 'Nothing is fetched'],
])('turns %j into %j, and says what it changed', async (markdown, text, note) => {
  const { notes, parts } = await make('docx', markdown);
  expect(readText(parts['word/document.xml'])).toBe(text);
  expect(note ? notes : [notes]).toContain(note);
});

it.each(['javascript:alert(1)', 'file:///etc/passwd', 'ms-msdt:/id', '//host/share', 'other.md', '#nowhere'])(
  'shows the address %s as text, and makes no link of it',
  async (address) => {
    const { parts, notes, text } = await make('docx', `[a](${address}) <a href="${address}">b</a>`);
    expect(text).toContain(`a (${address}) b (${address})`);
    expect(parts['word/_rels/document.xml.rels']).not.toContain('External');
    expect(notes).toContain(address);
  },
);

it('writes an address as the strict URI that Word wants', async () => {
  const { parts } = await make('docx', '[a](<https://example.com/ü b?q={1}|100%>)');
  expect(parts['word/_rels/document.xml.rels']).toContain('https://example.com/%C3%BC%20b?q=%7B1%7D%7C100%25"');
});

it('repeats a header, aligns figures, and gives long text the wider column', async () => {
  const body = await getBody(toTable(['Item', 'Sum', 'Note'], ['a', '$1,200.50', 'many words '.repeat(30)]));
  const [item, sum, note] = [...body.matchAll(/gridCol w:w="(\d+)"/g)].map(([, width]) => Number(width));
  expect([item < sum, sum * 3 < note, item + sum + note <= 9298]).toEqual([true, true, true]);
  expect([body.match(/<w:tblHeader\/>/g).length, body.match(/<w:jc w:val="right"/g).length]).toEqual([1, 2]);
  expect(body).toContain('w:orient="portrait"');
  expect(await getBody(toTable(Array(12).fill('Department')))).toContain('w:orient="landscape"');
});

it('sets right-to-left text from the right, and names the language of East Asian text', async () => {
  const body = await getBody('שלום world\n\nhello');
  expect([body.match(/<w:bidi\/>/g).length, body.match(/<w:rtl\/>/g).length]).toEqual([1, 1]);
  expect((await make('docx', '日本語です')).parts['word/styles.xml']).toContain('w:eastAsia="ja-JP"');
});

it.each([
  ['| a | b |\n|---|---|\n| 1 | `x|y` |', 'more cells than its header, which has 2'],
  [toTable(Array(64).fill('a')), 'Word takes at most 63'],
  [toTable(...Array(501).fill(Array(50).fill(''))), 'may have 25,000'],
  [`${'> '.repeat(60)}a`, 'nested more than 50'],
])('refuses what it could not hold (%#)', async (markdown, cause) => {
  await expect(make('docx', markdown)).rejects.toThrow(cause);
});

it.each([
  ['docx', WITHOUT_IMAGE],
  ['xlsx', WORKBOOK],
] as const)('gives an equal .%s file for equal input, with no time in it', async (format, markdown) => {
  const [first, second] = [await make(format, markdown), await make(format, markdown)];
  const zip = Buffer.from(first.bytes);
  expect(zip.equals(second.bytes)).toBe(true);
  // Each entry has two headers, and each of those has midnight on 1 January 1980.
  const times = [...zip.toString('hex').matchAll(/(?:504b0304.{12}|504b0102.{16})(.{8})/g)].map(([, time]) => time);
  expect(new Set(times)).toEqual(new Set(['00002100']));
  expect(Object.values(first.parts).join()).not.toMatch(/\d-\d\dT\d\d:/);
});
