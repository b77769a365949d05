// Sorts out a Word file's headers and footers.
import { oneLine, remark } from '../markdown.js';
import type { Block } from './docx-context.js';
import { readSwitch } from './docx-styles.js';
import type { OfficePackage, Relationships } from './package.js';
import { attribute, child, prefixedAttribute, type XmlElement } from './xml.js';

/** Word keeps the header of a first or an even page after it has been switched off, though no page shows it. */
export async function findUnusedHeaders(file: OfficePackage, related: Relationships, sections: XmlElement[]) {
  const [unused, used] = [new Set<string | undefined>(), new Set<string | undefined>()];
  /** A section that names no header of some type keeps that of the section before. */
  const current = new Map<string, XmlElement>();
  let hasEvenPages: boolean | undefined;
  for (const section of sections) {
    for (const it of section.children) {
      const type = attribute(it, 'type') ?? '';
      if (it.name.endsWith('erReference') && /^(first|even|default)$/.test(type)) current.set(it.name + type, it);
    }
    for (const reference of current.values()) {
      const type = attribute(reference, 'type');
      if (type === 'even') hasEvenPages ??= await readEvenPagesSetting(file, related);
      const shows = type === 'first' ? readSwitch(child(section, 'titlePg')) : type === 'default' || hasEvenPages;
      (shows ? used : unused).add(related.part(prefixedAttribute(reference, 'id')));
    }
  }
  for (const part of used) unused.delete(part);
  return unused;
}

async function readEvenPagesSetting(file: OfficePackage, related: Relationships): Promise<boolean> {
  const parts = related.parts('settings').filter((it) => file.has(it));
  return (await file.elements(parts, 'evenAndOddHeaders')).some(readSwitch);
}

/** Each section has its own headers, which mostly say the same. */
export function dropRepeats(blocks: Block[]): Block[] {
  const distinct = new Map(
    blocks.map((block) => [typeof block === 'string' ? oneLine(block) : JSON.stringify(block), block]),
  );
  for (const text of distinct.keys()) distinct.delete(oneLine(remark('Hidden text', text)));
  return [...distinct.values()];
}
