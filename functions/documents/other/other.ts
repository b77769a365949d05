// The older Office formats, OpenDocument, RTF and EPUB.
//
// The library `anydoc` finds the paragraphs, headings and tables of DOC, ODT, ODP, RTF and EPUB, and `cues.ts` says
// how their text keeps its meaning on the way. It is not used for workbooks, since it drops hidden cells, addresses and
// stored values, and takes 500 bytes of heap for a cell. Nor is it for PPT, whose slides and tables it runs together.
import type { OtherDocumentKind } from '../../../common/file-kinds.js';
import { Markdown } from '../markdown.js';
import { checkHasWords, reportAsDamage } from '../office/outcome.js';

/** Writes a file's text, and says whether the file has pictures. */
type Write = (file: Buffer, out: Markdown) => boolean | Promise<boolean>;

const loadOdf = async () => (await import('./odf/odf.js')).writeOpenDocument;

const FORMATS: Record<OtherDocumentKind, { name: string; load(): Promise<Write> }> = {
  doc: { name: 'a Word file', load: async () => (await import('./doc/doc.js')).writeDoc },
  xls: { name: 'an Excel file', load: async () => (await import('./excel/xls.js')).writeXls },
  xlsb: { name: 'an Excel file', load: async () => (await import('./excel/xlsb.js')).writeXlsb },
  ppt: { name: 'a PowerPoint file', load: async () => (await import('./ppt/ppt.js')).writePpt },
  odt: { name: 'an OpenDocument file', load: loadOdf },
  odp: { name: 'an OpenDocument file', load: loadOdf },
  ods: { name: 'an OpenDocument file', load: async () => (await import('./odf/ods.js')).writeOds },
  rtf: { name: 'an RTF file', load: async () => (await import('./rtf/rtf.js')).writeRtf },
  epub: { name: 'an EPUB book', load: async () => (await import('./epub/epub.js')).writeEpub },
};

export async function otherDocumentText(bytes: Uint8Array, kind: OtherDocumentKind): Promise<string> {
  const { name, load } = FORMATS[kind];
  const write = await load();
  const out = new Markdown();
  try {
    const hasPictures = await write(Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length), out);
    return checkHasWords(out.toString(), hasPictures);
  } catch (error) {
    return reportAsDamage(name)(error);
  }
}
