// Writes small PDFs. Any script works, because the font maps its codes to Unicode and needs no glyphs for that.
import { deflateSync } from 'node:zlib';

/** A line of text, or a piece of text at a place of its own, in points from the lower left corner. */
export type Placed = string | { text: string; x?: number; y?: number; size?: number };

export interface PageSpec {
  lines?: Placed[];
  /** Drawing operators, such as `1 0 0 rg 0 0 100 100 re f`. */
  drawing?: string;
  /** Operators that are drawn through a form object. */
  wrapped?: string;
  /** The entries of each annotation's dictionary. Those of a `/Widget` are also made a form field. */
  annotations?: string[];
  /** More entries for the page's dictionary, such as `/Rotate 90`. */
  entries?: string;
  /** A stream, which `entries` refer to as `STREAM`. */
  data?: string;
}

const hex = (text: string): string => Buffer.from(text, 'utf16le').swap16().toString('hex');

/** Text as a string in a PDF's dictionary. */
export const pdfString = (text: string): string => `<feff${hex(text)}>`;

function stream(data: string | Buffer, entries = ''): string {
  const packed = deflateSync(data).toString('latin1');
  return `<< /Length ${packed.length} /Filter /FlateDecode${entries} >>\nstream\n${packed}\nendstream`;
}

/** Arabic is drawn from its last letter to its first, and lam with alef is one glyph, as in a real PDF. */
function glyphsOf(text: string): string[] {
  const glyphs = text.match(/لا|./gsu) ?? [];
  return /\p{sc=Arabic}/u.test(text) ? glyphs.reverse() : glyphs;
}

/** A page is its lines, or a `PageSpec`. `trailer` adds entries to the file's trailer. */
export function makePdf(pages: (Placed[] | PageSpec)[], trailer = ''): Buffer {
  const objects = ['', '', '', ''];
  const add = (body: string) => `${objects.push(body)} 0 R`;
  const codes = new Map<string, string>();
  const codeOf = (glyph: string) => {
    if (!codes.has(glyph)) codes.set(glyph, (codes.size + 1).toString(16).padStart(4, '0'));
    return codes.get(glyph);
  };
  const fields: string[] = [];
  const kids = pages.map((page) => {
    const spec: PageSpec = Array.isArray(page) ? { lines: page } : page;
    const { lines = [], wrapped, annotations = [] } = spec;
    let { drawing = '', entries = '' } = spec;
    if (spec.data) entries = entries.replace('STREAM', add(stream(spec.data)));
    if (wrapped) {
      const form = add(stream(wrapped, ' /Subtype /Form /BBox [0 0 612 792]'));
      drawing += ' /Wrapped Do';
      entries += ` /Resources << /Font << /Latin 3 0 R >> /XObject << /Wrapped ${form} >> >>`;
    }
    let lastY = 780;
    const shown = lines.map((line) => {
      const { text, size = 10, x = 50, y = lastY - size * 1.4 } = typeof line === 'string' ? { text: line } : line;
      lastY = y;
      if (/^[ -~]*$/.test(text))
        return `BT /Latin ${size} Tf ${x} ${y} Td <${Buffer.from(text).toString('hex')}> Tj ET`;
      return `BT /Any ${size} Tf ${x} ${y} Td <${glyphsOf(text).map(codeOf).join('')}> Tj ET`;
    });
    const annots = annotations.map((it) => add(`<< /Type /Annot /Rect [50 50 200 70] ${it} >>`));
    fields.push(...annots.filter((_, index) => annotations[index].includes('/Widget')));
    const contents = add(stream([...shown, drawing].join('\n')));
    return add(`<< /Type /Page /Parent 2 0 R /Contents ${contents} /Annots [${annots.join(' ')}] ${entries} >>`);
  });
  const mappings = [...codes].map(([glyph, code]) => `1 beginbfchar <${code}> <${hex(glyph)}> endbfchar`).join('\n');
  const toUnicode = add(
    stream(`begincmap 1 begincodespacerange <0000> <ffff> endcodespacerange\n${mappings}\nendcmap`),
  );
  const form = fields.length > 0 ? `/AcroForm << /Fields [${fields.join(' ')}] >>` : '';
  objects[0] = `<< /Type /Catalog /Pages 2 0 R ${form} >>`;
  objects[1] = `<< /Type /Pages /Count ${kids.length} /Kids [${kids.join(' ')}] /MediaBox [0 0 612 792]
    /Resources << /Font << /Latin 3 0 R /Any 4 0 R >> >> >>`;
  objects[2] = '<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica /Encoding /WinAnsiEncoding >>';
  objects[3] = `<< /Type /Font /Subtype /Type0 /BaseFont /Any /Encoding /Identity-H /ToUnicode ${toUnicode}
    /DescendantFonts [<< /Type /Font /Subtype /CIDFontType2 /BaseFont /Any /DW 1000
    /CIDSystemInfo << /Registry (Adobe) /Ordering (Identity) /Supplement 0 >> >>] >>`;

  let file = '%PDF-1.7\n';
  const offsets = objects.map((body, index) => {
    const offset = file.length;
    file += `${index + 1} 0 obj\n${body}\nendobj\n`;
    return `${String(offset).padStart(10, '0')} 00000 n \n`;
  });
  const size = objects.length + 1;
  const end = `trailer\n<< /Size ${size} /Root 1 0 R ${trailer} >>\nstartxref\n${file.length}\n%%EOF\n`;
  return Buffer.from(`${file}xref\n0 ${size}\n0000000000 65535 f \n${offsets.join('')}${end}`, 'latin1');
}

/** A page that is only a picture, as a scanner makes it. */
export const SCANNED_PAGE: PageSpec = {
  drawing: 'q 612 0 0 792 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G /F /AHx ID 80> EI Q',
};

/** The empty password does not open it. */
export function makeLockedPdf(): Buffer {
  const hash = `<${'ab'.repeat(32)}>`;
  return makePdf(
    [['Secret']],
    `/ID [<01> <01>] /Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O ${hash} /U ${hash} >>`,
  );
}
