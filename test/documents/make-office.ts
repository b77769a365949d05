// Writes small Word and PowerPoint files, and any Office package, from pieces of their XML.
import { zipSync } from 'fflate';

/** A part and those that it refers to, by relationship id. A string in a part's place is the address of a link. */
export interface Part {
  type: string;
  xml: string;
  path?: string;
  related?: Related;
}
export type Related = Record<string, Part | string>;

const SCHEMAS = 'http://schemas.openxmlformats.org';
const RELATIONSHIPS = `${SCHEMAS}/officeDocument/2006/relationships`;
const NAMESPACES = Object.entries({
  xmlns: 'spreadsheetml/2006/main',
  'xmlns:w': 'wordprocessingml/2006/main',
  'xmlns:p': 'presentationml/2006/main',
  'xmlns:a': 'drawingml/2006/main',
  'xmlns:c': 'drawingml/2006/chart',
  'xmlns:r': 'officeDocument/2006/relationships',
})
  .map(([name, path]) => `${name}="${SCHEMAS}/${path}"`)
  .join(' ');

export const escapeXml = (text: string): string => text.replace(/[<>&"\r]/g, (it) => `&#${it.charCodeAt(0)};`);

/** `root` is the root element's name, and any attributes. */
export function part(type: string, root: string, content: string, related?: Related): Part {
  return { type, related, xml: `<?xml version="1.0"?><${root} ${NAMESPACES}>${content}</${root.split(' ')[0]}>` };
}

export function zipOf(files: Record<string, string | Uint8Array>, level: 0 | 1 = 1): Buffer {
  const entries = Object.entries(files).map(([path, content]) => [path, Buffer.from(content)]);
  return Buffer.from(zipSync(Object.fromEntries(entries), { level }));
}

export function pack(main: Part, path: string): Buffer {
  const files: Record<string, string> = {};
  let count = 0;
  const addRelated = (owner: string, related: Related) => {
    const list = Object.entries(related).map(([id, it]) => {
      if (typeof it === 'string') {
        return `<Relationship Id="${id}" Type="${RELATIONSHIPS}/hyperlink" Target="${escapeXml(it)}" TargetMode="External"/>`;
      }
      const target = it.path ?? `${path.split('/')[0]}/${it.type}${++count}.xml`;
      files[target] = it.xml;
      if (it.related) addRelated(target, it.related);
      return `<Relationship Id="${id}" Type="${RELATIONSHIPS}/${it.type}" Target="/${target}"/>`;
    });
    files[owner.replace(/[^/]*$/, '_rels/$&.rels')] =
      `<Relationships xmlns="${SCHEMAS}/package/2006/relationships">${list.join('')}</Relationships>`;
  };
  addRelated('', { main: { ...main, path } });
  return zipOf(files);
}

export const run = (text: string): string => `<w:r><w:t xml:space="preserve">${escapeXml(text)}</w:t></w:r>`;

/** `content` is plain text, or XML if it starts with `<`. */
export function paragraph(content: string, properties = ''): string {
  return `<w:p><w:pPr>${properties}</w:pPr>${content.startsWith('<') ? content : run(content)}</w:p>`;
}

/** Each block is a paragraph's plain text, or XML if it starts with `<`. */
export function makeDocx(blocks: string[], related?: Related): Buffer {
  const body = blocks.map((block) => (block.startsWith('<') ? block : paragraph(block))).join('');
  return pack(part('officeDocument', 'w:document', `<w:body>${body}</w:body>`, related), 'word/document.xml');
}

export function drawnText(text: string): string {
  const paragraphs = text.split('\n').map((line) => `<a:p><a:r><a:t>${escapeXml(line)}</a:t></a:r></a:p>`);
  return paragraphs.join('');
}

/** A text box, or with a type such as `title` or `body` a placeholder. */
export function shape(text: string, type?: string): string {
  const placeholder = type ? `<p:ph type="${type}"/>` : '';
  return `<p:sp><p:nvSpPr><p:nvPr>${placeholder}</p:nvPr></p:nvSpPr><p:txBody>${drawnText(text)}</p:txBody></p:sp>`;
}

export interface SlideSpec {
  /** Each is a text box's plain text, or XML if it starts with `<`. */
  shapes: string[];
  notes?: string;
  hidden?: boolean;
  related?: Related;
}

export function makePptx(slides: (string[] | SlideSpec)[], more: Related = {}): Buffer {
  const related = { ...more };
  // The parts are numbered backwards, as after slides have been reordered.
  for (const [index, slide] of [...slides.entries()].reverse()) {
    const spec: SlideSpec = Array.isArray(slide) ? { shapes: slide } : slide;
    const own = { ...spec.related };
    if (spec.notes) own.notes = part('notesSlide', 'p:notes', shape(spec.notes, 'body') + shape('9', 'sldNum'));
    const shapes = spec.shapes.map((it) => (it.startsWith('<') ? it : shape(it))).join('');
    const root = spec.hidden ? 'p:sld show="0"' : 'p:sld';
    related[`slide${index}`] = part('slide', root, `<p:cSld><p:spTree>${shapes}</p:spTree></p:cSld>`, own);
  }
  const list = slides.map((_, index) => `<p:sldId id="${256 + index}" r:id="slide${index}"/>`).join('');
  return pack(
    part('officeDocument', 'p:presentation', `<p:sldIdLst>${list}</p:sldIdLst><p:sldSz cx="100" cy="100"/>`, related),
    'ppt/presentation.xml',
  );
}

/** A bar chart with one series. A drawing shows it with `<c:chart r:id="..."/>`. */
export function chart(title: string, series: string, values: Record<string, number>, format = 'General'): Part {
  const points = (items: unknown[]) =>
    items.map((it, index) => `<c:pt idx="${index}"><c:v>${it}</c:v></c:pt>`).join('');
  return part(
    'chart',
    'c:chartSpace',
    `<c:chart><c:title><c:tx><c:rich>${drawnText(title)}</c:rich></c:tx></c:title><c:plotArea><c:barChart><c:ser>
      <c:tx><c:strRef><c:strCache>${points([series])}</c:strCache></c:strRef></c:tx>
      <c:cat><c:strRef><c:strCache>${points(Object.keys(values))}</c:strCache></c:strRef></c:cat>
      <c:val><c:numRef><c:numCache><c:formatCode>${format}</c:formatCode>${points(Object.values(values))}</c:numCache></c:numRef></c:val>
    </c:ser></c:barChart></c:plotArea></c:chart>`,
  );
}

/** Enough of Office's older container to be recognised: its signature, and a directory entry for each stream. */
export function makeCompoundFile(...streams: string[]): Buffer {
  const file = Buffer.alloc(2048);
  file.write('d0cf11e0a1b11ae1', 'hex');
  file.writeInt32LE(1, 48);
  for (const [index, name] of ['Root Entry', ...streams].entries()) {
    file.write(name, 1024 + 128 * index, 'utf16le');
    // The root names its first child, and each child the next.
    if (index < streams.length) file.writeInt32LE(index + 1, 1024 + 128 * index + (index === 0 ? 76 : 72));
  }
  return file;
}

export const makeOpenDocument = (): Buffer =>
  zipOf({ mimetype: 'application/vnd.oasis.opendocument.text', 'content.xml': '<a/>' }, 0);
