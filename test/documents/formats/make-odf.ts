// Writes OpenDocument files from pieces of their XML.
import { zipOf } from '../make-office.js';

const OASIS = 'urn:oasis:names:tc:opendocument:xmlns';
const NAMESPACES = [
  ...['office', 'text', 'table', 'style', 'presentation'].map((name) => `xmlns:${name}="${OASIS}:${name}:1.0"`),
  `xmlns:draw="${OASIS}:drawing:1.0" xmlns:number="${OASIS}:datastyle:1.0"`,
  `xmlns:fo="${OASIS}:xsl-fo-compatible:1.0" xmlns:svg="${OASIS}:svg-compatible:1.0"`,
  `xmlns:of="${OASIS}:of:1.2"`,
  'xmlns:dc="http://purl.org/dc/elements/1.1/" xmlns:xlink="http://www.w3.org/1999/xlink" office:version="1.3"',
].join(' ');

export type OdfKind = 'text' | 'spreadsheet' | 'presentation';

export interface OdfParts {
  styles?: string;
  masters?: string;
  /** More files for the ZIP, by their paths. */
  files?: Record<string, string>;
}

export function makeOdf(kind: OdfKind, body: string, { styles = '', masters = '', files }: OdfParts = {}): Buffer {
  const mimetype = `application/vnd.oasis.opendocument.${kind}`;
  const automatic = `<office:automatic-styles>${styles}</office:automatic-styles>`;
  const entries = [
    ['/', mimetype],
    ['content.xml', 'text/xml'],
    ['styles.xml', 'text/xml'],
  ].map(([path, type]) => `<m:file-entry m:full-path="${path}" m:media-type="${type}"/>`);
  return zipOf(
    {
      mimetype,
      'META-INF/manifest.xml': `<m:manifest xmlns:m="${OASIS}:manifest:1.0" m:version="1.3">${entries.join('')}</m:manifest>`,
      'styles.xml': `<office:document-styles ${NAMESPACES}><office:styles/>${automatic}<office:master-styles>${masters}</office:master-styles></office:document-styles>`,
      'content.xml': `<office:document-content ${NAMESPACES}>${automatic}<office:body><office:${kind}>${body}</office:${kind}></office:body></office:document-content>`,
      ...files,
    },
    0,
  );
}

export const p = (content: string): string => `<text:p>${content}</text:p>`;
export const span = (style: string, text: string): string =>
  `<text:span text:style-name="${style}">${text}</text:span>`;

export const style = (name: string, family: string, properties: string, attributes = ''): string =>
  `<style:style style:name="${name}" style:family="${family}" ${attributes}>${properties}</style:style>`;

export const cell = (text: string, attributes = 'office:value-type="string"'): string =>
  `<table:table-cell ${attributes}>${text && p(text)}</table:table-cell>`;

/** Each cell is its text, or XML if it starts with `<table:`. */
export const row = (cells: string[], attributes = ''): string =>
  `<table:table-row ${attributes}>${cells.map((it) => (it.startsWith('<table:') ? it : cell(it))).join('')}</table:table-row>`;

export const table = (columns: number, rows: string[], attributes = ''): string =>
  `<table:table ${attributes}><table:table-column table:number-columns-repeated="${columns}"/>${rows.join('')}</table:table>`;

/** Each item is the XML of its paragraphs and lists. */
export const list = (items: string[], attributes = ''): string =>
  `<text:list ${attributes}>${items.map((it) => `<text:list-item>${it}</text:list-item>`).join('')}</text:list>`;

/** A shape on a slide, so many centimetres from its top. */
export const frame = (top: number, content: string, attributes = ''): string =>
  `<draw:frame svg:x="1cm" svg:y="${top}cm" svg:width="20cm" svg:height="3cm" ${attributes}>${content}</draw:frame>`;

export const box = (content: string): string => `<draw:text-box>${content}</draw:text-box>`;
