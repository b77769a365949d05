// Opens the documents that the service makes in python-docx, openpyxl and LibreOffice, and draws their pages to look at.
// Needs `soffice`, poppler and Python 3.10 or later, and PyPI on the first run.
import '../support/offline.js';
import assert from 'node:assert/strict';
import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { makeImage } from '../documents/make-image.js';
import { makeSales, REPORT, WORKBOOK } from '../making/samples.js';
import { create, openTenant } from '../making/support.js';
import { shell, step } from '../package/shell.js';
import { PROJECT_ROOT } from '../support/programs.js';

const TOOLS = join(PROJECT_ROOT, '.tools', 'made-documents');
const cwd = join(PROJECT_ROOT, 'build', 'made-documents');
const run = (program: string, ...args: string[]) => shell(program, args, { cwd });
const querying = (sql: string) => ({ sql, tables: [{ name: 'sales', fileName: 'input.csv' }] });

/** What each file is made from, and what LibreOffice must show of it. */
const FILES: Record<string, [content: object, shown?: RegExp]> = {
  'report.docx': [{ markdown: REPORT }, /2\. +Send the report\s+1\. +To the board.*7\. +Seven/s],
  'table.docx': [querying('FROM sales LIMIT 80'), /id +customer.*\f\s*id +customer/s],
  'typed.xlsx': [{ markdown: WORKBOOK }, /00123 +2026-03-04 +1,200 +\$48,000\.50 +\+12\.5% +TRUE +=SUM\(A1:A9\)/],
  'sales.xlsx': [querying('FROM sales'), /\f\s*id +customer.*1500 +Customer 1499 +North +1,873\.75/s],
  'sales.csv': [querying('FROM sales')],
};

rmSync(cwd, { recursive: true, force: true });
mkdirSync(cwd, { recursive: true });
const { api } = await openTenant({ 'chart.png': makeImage('png', 1200, 400), 'input.csv': makeSales(1500) });
for (const [fileName, [content]] of Object.entries(FILES)) {
  const { ok, text } = await create(api, { fileName, ...content });
  assert(ok, text);
  writeFileSync(join(cwd, fileName), (await api.read(fileName)).bytes);
}

await step('python-docx and openpyxl read the files', async () => {
  const python = join(TOOLS, 'venv', 'bin', 'python');
  if (!existsSync(python)) await run('python3', '-m', 'venv', join(TOOLS, 'venv'));
  await run(python, '-m', 'pip', 'install', '-q', 'python-docx==1.2.0', 'openpyxl==3.1.5');
  await run(python, join(import.meta.dirname, 'made-documents.py'));
});

for (const [fileName, [, shown]] of Object.entries(FILES)) {
  if (!shown) continue;
  await step(`LibreOffice shows ${fileName}`, async () => {
    const stem = fileName.replace(/\.\w+$/, '');
    const profile = `-env:UserInstallation=${pathToFileURL(join(TOOLS, 'profile'))}`;
    await run('soffice', profile, '--headless', '--convert-to', 'pdf', fileName);
    assert.match(await run('pdftotext', '-layout', `${stem}.pdf`, '-'), shown);
    await run('pdftoppm', '-png', '-r', '80', '-l', '2', `${stem}.pdf`, stem);
  });
}
console.log(`The files and pictures of their pages are in ${cwd}.`);
