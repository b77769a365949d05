import { FootnoteReferenceRun, ImageRun, type IRunOptions, Tab, TextRun, type XmlComponent } from 'docx';
import type { ShownImage } from '../../image.js';
import { joinSpans, type Span } from '../markdown/spans.js';
import type { Notes } from '../notes.js';
import { splitByDirection } from '../scripts.js';
import type { DocxContext } from './context.js';
import { findDestination, Link } from './links.js';
import { type Area, TWIPS_PER_PIXEL } from './page.js';

/** The room that an image has, and a font size in half-points if it is not the style's. */
export type Setting = Area & { size?: number };

// biome-ignore lint/suspicious/noControlCharactersInRegex: these are the characters that XML forbids.
const FORBIDDEN = /[\0-\x08\x0b\f\x0e-\x1f\ufffe\uffff]|\p{Cs}/gu;
/** The library replaces its own placeholders, such as "{list-0}", wherever it finds them whole. */
const PIECES = /([\n\t])|(?<=\{)(?=[\w-]+[-.]\w+\})/;
const IMAGE_TYPES = { 'image/png': 'png', 'image/gif': 'gif' } as Record<string, 'png' | 'gif'>;

export const replaceForbidden = (text: string, notes: Notes): string =>
  text.replace(FORBIDDEN, () => {
    notes.add('Control characters, which Word cannot hold, were replaced by "\ufffd"');
    return '\ufffd';
  });

export function writeText(text: string, look: IRunOptions, notes: Notes): TextRun[] {
  return replaceForbidden(text, notes)
    .split(PIECES)
    .flatMap((piece = '') => {
      if (piece === '\n') return new TextRun({ ...look, break: 1 });
      if (piece === '\t') return new TextRun({ ...look, children: [new Tab()] });
      return splitByDirection(piece).flatMap((part, at) =>
        part === '' ? [] : new TextRun({ ...look, text: part, rightToLeft: at % 2 === 1 || undefined }),
      );
    });
}

function writeImage(span: Span, image: ShownImage, room: Area, { notes, nextId }: DocxContext): ImageRun {
  const scale = Math.min(1, room.width / TWIPS_PER_PIXEL / image.width, room.height / TWIPS_PER_PIXEL / image.height);
  const id = String(nextId());
  const title = span.image?.title && replaceForbidden(span.image.title, notes);
  return new ImageRun({
    type: IMAGE_TYPES[image.mediaType] ?? 'jpg',
    data: image.bytes,
    transformation: { width: Math.max(1, image.width * scale), height: Math.max(1, image.height * scale) },
    altText: { id, name: `Picture ${id}`, description: replaceForbidden(span.text, notes), title },
  });
}

function writeSpan(span: Span, isLink: boolean, setting: Setting, context: DocxContext): XmlComponent[] {
  const image = span.image && context.images.get(span.image.href);
  if (image) return [writeImage(span, image, setting, context)];
  const footnote = span.footnote !== undefined && context.addFootnote(span.footnote);
  if (footnote) return [new FootnoteReferenceRun(footnote)];
  const look: IRunOptions = {
    style: isLink ? 'Hyperlink' : span.code ? 'InlineCode' : undefined,
    bold: span.bold || undefined,
    italics: span.italic || undefined,
    strike: span.strike || undefined,
    underline: span.underline ? {} : undefined,
    superScript: span.raised,
    subScript: span.lowered && !span.raised,
    shading: span.highlight ? { type: 'clear', fill: 'FFF3A3' } : undefined,
    size: setting.size,
  };
  return writeText(span.text, look, context.notes);
}

/** An image that is not stored is on the web. Nothing is fetched, so it becomes a link to its address. */
function linkRemoteImage(span: Span, { images, notes }: DocxContext): Span {
  const { image, ...rest } = span;
  if (!image || images.has(image.href)) return span;
  notes.add('Nothing is fetched, so these images became links. Store an image to show it', image.href);
  if (span.link) return { ...rest, text: `${span.text} (${image.href})`.trim() };
  return { ...rest, text: span.text || image.href, link: image };
}

export function writeRuns(spans: Span[], setting: Setting, context: DocxContext): XmlComponent[] {
  const groups: Span[][] = [];
  for (const span of spans.map((it) => linkRemoteImage(it, context))) {
    const last = groups.at(-1);
    if (last && last[0]?.link === span.link) last.push(span);
    else groups.push([span]);
  }
  return groups.flatMap((group) => {
    const link = group[0]?.link;
    const destination = link && findDestination(link.href, context);
    const runs = group.flatMap((span) => writeSpan(span, Boolean(destination), setting, context));
    if (!link?.href) return runs;
    const tip = link.title && replaceForbidden(link.title, context.notes);
    if (destination) return new Link(destination, `Link${context.nextId()}`, tip, runs);
    context.notes.add('Only web, mail and phone addresses and headings become links, so these are text', link.href);
    const address = joinSpans(group) === link.href ? '' : ` (${link.href})`;
    return [...runs, ...writeText(address, { size: setting.size }, context.notes)];
  });
}
