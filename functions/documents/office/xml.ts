// Reads XML as a stream, and builds a tree of only the elements that the caller asks for.
import { SaxesParser } from 'saxes';
import { DOCUMENT_LIMITS } from '../limits.js';
import { tooLarge, tooMuchText } from '../refusals.js';

export interface XmlElement {
  /** Without its prefix. Programs choose prefixes freely, and Strict files have other namespaces. */
  name: string;
  /** By their names as written. Read them with `attribute`. */
  attributes: Record<string, string>;
  children: XmlElement[];
  /** The text directly inside. */
  text: string;
  parent?: XmlElement;
}

/** Each handler is given the whole of every element of its name, unless that lies inside another handled element. */
export type Handlers = Record<string, (element: XmlElement) => void>;

const MOST_DEPTH = 256;
/** In one tree, which is a paragraph, a row, a slide or a chart. */
const MOST_ELEMENTS = 500_000;
/** Past this size, a tree's elements are worth the time that it takes to make them smaller. */
const MANY_ELEMENTS = 20_000;
/** A fallback repeats the content beside it for older programs, and a phonetic run spells out the text before it. */
const SKIPPED = new Set(['Fallback', 'rPh']);

const localName = (name: string): string => name.slice(name.indexOf(':') + 1);

/** The parser's attributes and a list that has grown have room to spare. Their copies take a third of the memory. */
function shrink(element: XmlElement): void {
  element.attributes = Object.fromEntries(Object.entries(element.attributes));
  element.children = element.children.slice();
}

/** The name of a child that stands for text, where the order of text and elements is kept. */
export const TEXT_NODE = '#text';
const NO_ATTRIBUTES = {};

/**
 * Throws on XML that is not well formed. It expands no entity that the file defines, and so it fetches nothing.
 * `isMixed` is for formats whose text stands between elements, as in `<p>10<span>6</span> cells</p>`.
 */
export function xmlReader(handlers: Handlers, isMixed = false): { write(xml: string): void; close(): void } {
  const parser = new SaxesParser({ xmlns: false, position: false } as const);
  let current: XmlElement | undefined;
  let handled: XmlElement | undefined;
  let skipped: XmlElement | undefined;
  let depth = 0;
  let elements = 0;
  // The parser holds text back until the next tag.
  let sinceTag = 0;
  parser.on('opentag', ({ name, attributes }) => {
    if (++depth > MOST_DEPTH) throw new Error('The XML is nested too deeply.');
    current = { name: localName(name), attributes, children: [], text: '', parent: current };
    sinceTag = 0;
    elements = handled ? elements + 1 : 0;
    if (elements > MOST_ELEMENTS) throw tooLarge('has a paragraph, row, slide or chart that is too large to read');
    if (skipped) return;
    if (SKIPPED.has(current.name)) skipped = current;
    else if (handled) current.parent?.children.push(current);
    else if (Object.hasOwn(handlers, current.name)) handled = current;
  });
  const addText = (text: string) => {
    if (!handled || !current) return;
    if (isMixed) current.children.push({ name: TEXT_NODE, attributes: NO_ATTRIBUTES, children: [], text });
    else current.text += text;
  };
  parser.on('text', addText);
  parser.on('cdata', addText);
  parser.on('closetag', () => {
    depth--;
    if (current && elements > MANY_ELEMENTS) shrink(current);
    if (current === skipped) skipped = undefined;
    if (handled && current === handled) {
      handlers[handled.name]?.(handled);
      handled = undefined;
    }
    current = current?.parent;
  });
  return {
    write(xml) {
      sinceTag += xml.length;
      if (sinceTag > DOCUMENT_LIMITS.textBytes) throw tooMuchText();
      parser.write(xml);
    },
    close: () => parser.close(),
  };
}

type Maybe = XmlElement | undefined;

/** An attribute, with or without a prefix. */
export function attribute(element: Maybe, name: string): string | undefined {
  return element?.attributes[name] ?? prefixedAttribute(element, name);
}

/** For `r:id`, beside which an element may have a plain `id`. */
export function prefixedAttribute(element: Maybe, name: string): string | undefined {
  for (const key in element?.attributes) {
    if (key[key.length - name.length - 1] === ':' && key.endsWith(name)) return element.attributes[key];
  }
  return undefined;
}

export const isTrue = (value: string | undefined): boolean => value === '1' || value === 'true' || value === 'on';

/** Follows a path of names down from an element. */
export function child(element: Maybe, ...path: string[]): Maybe {
  let found = element;
  for (let at = 0; found && at < path.length; at++) found = findNamed(found.children, path[at], Infinity);
  return found;
}

/** Properties come before an element's content, so this does not search a long table, cell or text for them. */
export const findProperties = (element: Maybe, name: string): Maybe => element && findNamed(element.children, name, 8);

function findNamed(elements: XmlElement[], name: string | undefined, most: number): Maybe {
  for (let at = 0; at < elements.length && at < most; at++) if (elements[at]?.name === name) return elements[at];
  return undefined;
}

/** The `val` attribute of the element at a path, which is how most properties are written. */
export const valueAt = (element: Maybe, ...path: string[]) => attribute(child(element, ...path), 'val');

/** The elements of these names at any depth, in order, without those inside another of them. */
export function descendants(element: Maybe, ...names: string[]): XmlElement[] {
  const found: XmlElement[] = [];
  const visit = ({ children }: XmlElement) => {
    for (const it of children) {
      if (names.includes(it.name)) found.push(it);
      else visit(it);
    }
  };
  if (element) visit(element);
  return found;
}

export function ancestor(element: Maybe, name: string): Maybe {
  return !element?.parent || element.parent.name === name ? element?.parent : ancestor(element.parent, name);
}

/** The text of the `t` elements inside, which hold the characters in all three formats. */
export function runText(element: Maybe): string {
  return descendants(element, 't')
    .map(({ text }) => text)
    .join('');
}
