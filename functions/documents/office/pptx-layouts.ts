// A placeholder on a slide takes its place, its bullets and its type from a layout, and that from a master.
import type { OfficePackage } from './package.js';
import { attribute, child, descendants, type XmlElement } from './xml.js';

type Maybe = XmlElement | undefined;

/** A layout or a master. */
export interface Template {
  root: XmlElement;
  placeholders: XmlElement[];
  /** A layout's master. */
  master?: Template;
  themeParts: string[];
  /** The theme's colour schemes, once they have been needed. */
  colors?: XmlElement[];
}

export function findPlaceholder(shape: XmlElement): Maybe {
  return child(
    shape.children.find(({ name }) => name.startsWith('nv')),
    'nvPr',
    'ph',
  );
}

/** `undefined` for a shape that is not a placeholder. */
export function readPlaceholderType(shape: XmlElement): string | undefined {
  const placeholder = findPlaceholder(shape);
  return placeholder && (attribute(placeholder, 'type') ?? 'body').replace('ctrTitle', 'title');
}

/** The placeholders that a shape inherits from: the layout's, and then the master's. */
export function listInherited(shape: XmlElement, layout: Template | undefined): XmlElement[] {
  const type = readPlaceholderType(shape);
  if (!type || !layout) return [];
  const readIndex = (it: XmlElement) => attribute(findPlaceholder(it), 'idx') ?? '0';
  const findByType = (template: Template | undefined, wanted: string) =>
    template?.placeholders.find((it) => readPlaceholderType(it) === wanted);
  const onLayout = layout.placeholders.find((it) => readIndex(it) === readIndex(shape)) ?? findByType(layout, type);
  const onMaster = findByType(layout.master, /^(title|dt|ftr|sldNum)$/.test(type) ? type : 'body');
  return [onLayout, onMaster].filter((it) => it !== undefined);
}

/** The list styles that a shape's text inherits, nearest first. */
export function listInheritedStyles(shape: XmlElement, layout: Template | undefined): Maybe[] {
  const type = readPlaceholderType(shape);
  if (!type) return [];
  const style = type === 'title' ? 'titleStyle' : /^(dt|ftr|sldNum)$/.test(type) ? 'otherStyle' : 'bodyStyle';
  const own = listInherited(shape, layout).map((it) => child(it, 'txBody', 'lstStyle'));
  return [...own, child(layout?.master?.root, 'txStyles', style)];
}

/** Gives a function that reads a layout with its master. Each is read once. */
export function createTemplateReader(file: OfficePackage): (part: string | undefined) => Promise<Template | undefined> {
  const templates = new Map<string, Template>();
  async function read(part: string | undefined, name: string): Promise<Template | undefined> {
    if (!part || templates.has(part)) return templates.get(part ?? '');
    const [root] = await file.elements([part], name);
    if (!root) return undefined;
    dropOutlines(root);
    const related = await file.relationships(part);
    const [master] = name === 'sldLayout' ? related.parts('slideMaster') : [];
    const placeholders = descendants(root, 'sp').filter(findPlaceholder);
    templates.set(part, {
      root,
      placeholders,
      themeParts: related.parts('theme'),
      master: await read(master, 'sldMaster'),
    });
    return templates.get(part);
  }
  return (part) => read(part, 'sldLayout');
}

/** The curves of a template's artwork can be most of a file, and are not worth keeping in memory. */
function dropOutlines(root: XmlElement): void {
  for (const it of descendants(root, 'custGeom', 'extLst', 'timing')) it.children = [];
}
