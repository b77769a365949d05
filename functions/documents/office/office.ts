import { Markdown } from '../markdown.js';
import { unreadable } from '../refusals.js';
import { writeDocx } from './docx.js';
import { checkHasWords, reportAsDamage } from './outcome.js';
import { OfficePackage } from './package.js';
import { writePptx } from './pptx.js';

/** Only a workbook needs `numfmt`, which is large. */
const writeXlsx: typeof writeDocx = async (...args) => (await import('./xlsx.js')).writeXlsx(...args);

/** By the name of the main part. Every writer in use keeps these names. */
const CONVERTERS = [
  { main: /document\d*\.xml$/i, write: writeDocx },
  { main: /workbook\d*\.xml$/i, write: writeXlsx },
  { main: /presentation\d*\.xml$/i, write: writePptx },
];

const asDamage = reportAsDamage('a Word, Excel or PowerPoint file');

export async function officeText(bytes: Uint8Array): Promise<string> {
  const file = await OfficePackage.open(bytes).catch(asDamage);
  const [main = ''] = (await file.relationships('').catch(asDamage)).parts('officeDocument');
  const converter = CONVERTERS.find((it) => it.main.test(main));
  if (!converter) throw unreadable('is a ZIP archive, but not a Word, Excel or PowerPoint file');
  const out = new Markdown();
  await converter.write(file, main, out).catch(asDamage);
  return checkHasWords(out.toString(), file.hasMedia());
}
