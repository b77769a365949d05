import { isAfsError } from '../../../common/errors.js';
import { markedLocation } from '../locations.js';
import { Markdown } from '../markdown.js';
import { damaged, tooLarge, unreadable } from '../refusals.js';
import { writeDocx } from './docx.js';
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

function asDamage(error: unknown): never {
  if (isAfsError(error)) throw error;
  // yauzl's words for a part that outgrows the size that the ZIP declares.
  if (error instanceof Error && error.message.startsWith('too many bytes')) {
    throw tooLarge('unpacks to more than it declares, so it is damaged or a zip bomb. Save a new copy');
  }
  throw damaged('a Word, Excel or PowerPoint file', error);
}

/** Office writes descriptions of pictures automatically, so they do not count as text. */
const hasOwnWords = (text: string): boolean =>
  text.split('\n').some((line) => line !== '' && !markedLocation(line) && !line.startsWith('Image: '));

export async function officeText(bytes: Uint8Array): Promise<string> {
  const file = await OfficePackage.open(bytes).catch(asDamage);
  const [main = ''] = (await file.relationships('').catch(asDamage)).parts('officeDocument');
  const converter = CONVERTERS.find((it) => it.main.test(main));
  if (!converter) throw unreadable(describeOther(main));
  const out = new Markdown();
  await converter.write(file, main, out).catch(asDamage);
  const text = out.toString();
  if (file.hasMedia() && !hasOwnWords(text)) {
    throw unreadable('has pictures but no text, as a scan does. Save it as PDF, whose pages can be read as images');
  }
  return text;
}

function describeOther(main: string): string {
  if (main.endsWith('.bin')) return 'is a binary workbook (.xlsb), which cannot be read. Save it as .xlsx';
  return 'is a ZIP archive, but not a Word, Excel or PowerPoint file';
}
