// An OpenDocument text or presentation. The library is given either as one text document.
import type { Markdown } from '../../markdown.js';
import type { OfficePackage } from '../../office/package.js';
import { ancestor, attribute, type Handlers, TEXT_NODE, type XmlElement } from '../../office/xml.js';
import { loadParser } from '../anydoc.js';
import { BlockWriter } from '../block-writer.js';
import { APPENDICES, Cues } from '../cues.js';
import { makeStoredZip } from '../stored-zip.js';
import { TextBuffer } from '../text-buffer.js';
import { escapeXml, writeAttributes, writeElement } from '../write-xml.js';
import { BlockCopier, isHiddenSection } from './blocks.js';
import { SHAPES } from './inline.js';
import { openOdf } from './package.js';
import { SlideCopier } from './slides.js';
import { Styles } from './styles.js';

const NAMESPACES = Object.fromEntries(
  Object.entries({ office: 'office', text: 'text', table: 'table', draw: 'drawing' }).map(([prefix, name]) => [
    `xmlns:${prefix}`,
    `urn:oasis:names:tc:opendocument:xmlns:${name}:1.0`,
  ]),
);
const BLOCKS = ['p', 'h', 'list', 'table', 'change', 'change-start', 'change-end', 'control', ...SHAPES];

/** Says whether the document has pictures. */
export async function writeOpenDocument(bytes: Buffer, out: Markdown): Promise<boolean> {
  const { file, objects } = await openOdf(bytes);
  const cues = new Cues();
  const copy = makeStoredZip({ 'content.xml': await copyContent(file, objects, cues) });
  new BlockWriter(cues, out).write((await loadParser())(copy, 'odt').blocks);
  return file.hasMedia();
}

async function copyContent(file: OfficePackage, objects: Map<string, string>, cues: Cues): Promise<Buffer> {
  const [styles, body] = [new Styles(), new TextBuffer()];
  body.add(`<office:document-content${writeAttributes(NAMESPACES)}><office:body><office:text>`);
  const blocks = new BlockCopier(styles, cues);
  const slides = new SlideCopier(styles, blocks, (xml) => body.add(xml));
  const common: Handlers = { ...styles.handlers, ...blocks.inline.handlers, ...blocks.lists.handlers };
  const addBlock = (it: XmlElement) => {
    const sections = listSections(it);
    const isOnPaper = !sections.some((section) => blocks.mayHaveColor(section));
    body.add(blocks.copy(it, sections.some(isHiddenSection) ? { isHidden: true } : { isOnPaper }));
  };
  const readMaster = (master: XmlElement) => {
    slides.readMaster(master);
    if (styles.hasBackground('page-layout', attribute(master, 'page-layout-name'))) cues.hasBackdrop = true;
    for (const it of master.children.filter((it) => attribute(it, 'display') !== 'false')) {
      const kind = /^(header|footer)/.exec(it.name)?.[0] as 'header' | 'footer' | undefined;
      if (kind) blocks.appendices[kind].push(blocks.copyChildren(it, { isOnPaper: true }));
    }
  };
  for (const [folder, kind] of objects) await readObject(file, folder, kind, blocks);
  if (file.has('styles.xml')) await file.read('styles.xml', { ...common, 'master-page': readMaster }, true);
  await file.read(
    'content.xml',
    { ...common, ...slides.handlers, ...Object.fromEntries(BLOCKS.map((it) => [it, addBlock])) },
    true,
  );
  for (const kind of APPENDICES)
    body.add(blocks.writeLine({ role: 'mark', text: kind }) + blocks.appendices[kind].join(''));
  body.add('</office:text></office:body></office:document-content>');
  return body.toBytes();
}

/** A chart gives its titles and its data. The library writes a formula as LaTeX. */
async function readObject(file: OfficePackage, folder: string, kind: string, blocks: BlockCopier): Promise<void> {
  if (kind !== 'chart' && kind !== 'formula') return;
  const parts: string[] = [];
  const addBlock = (it: XmlElement) => it.parent?.name !== 'label-separator' && parts.push(blocks.copy(it, {}));
  const addFormula = (math: XmlElement) => {
    const xml = copyElement({ ...math, attributes: { xmlns: 'http://www.w3.org/1998/Math/MathML' } });
    parts.push(writeElement('draw:frame', writeElement('draw:object', xml)));
  };
  await file.read(
    `${folder}/content.xml`,
    kind === 'chart' ? { p: addBlock, table: addBlock } : { math: addFormula },
    true,
  );
  blocks.objects.set(folder, parts.join(''));
}

function copyElement({ name, attributes, children, text }: XmlElement): string {
  if (name === TEXT_NODE) return escapeXml(text);
  return writeElement(name, children.map(copyElement).join(''), attributes);
}

function listSections(element: XmlElement): XmlElement[] {
  const section = ancestor(element, 'section');
  return section ? [section, ...listSections(section)] : [];
}
