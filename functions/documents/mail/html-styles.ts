// The styles of HTML that change what its text means. Of a style sheet, only the plain rules for a class count.
import type { parseDocument } from 'htmlparser2';
import type { Run } from '../runs.js';

export type Node = ReturnType<typeof parseDocument>['children'][number];
export type Element = Extract<Node, { attribs: unknown }>;

export interface Style extends Omit<Run, 'text'> {
  isHidden?: boolean;
  /** The font's size is zero. Unlike `isHidden`, an element within may undo that, and layouts rely on it. */
  hasNoSize?: boolean;
  keepsLines?: boolean;
  /** The numbered list that is being read. Its items count `last` up. */
  list?: { type: string; last: number };
  /** The declarations that the style sheets have for each class. */
  classes?: Map<string, string>;
}

const BY_NAME = new Map<string, Style>([
  ['s', { isStruck: true }],
  ['strike', { isStruck: true }],
  ['del', { isStruck: true }],
  ['sup', { shift: 'raised' }],
  ['sub', { shift: 'lowered' }],
  ['pre', { keepsLines: true }],
]);

const BY_RULE: [RegExp, Style][] = [
  [/text-decoration[^;]*line-through/i, { isStruck: true }],
  [/vertical-align\s*:\s*super/i, { shift: 'raised' }],
  [/vertical-align\s*:\s*sub/i, { shift: 'lowered' }],
  [/white-space\s*:\s*pre/i, { keepsLines: true }],
  [/(?:^|[;\s])(?:display\s*:\s*none|visibility\s*:\s*hidden|opacity\s*:\s*0\s*(?:[;!]|$))/i, { isHidden: true }],
  [/(?:^|[;\s])font(?:-size)?\s*:/i, { hasNoSize: false }],
  [/(?:^|[;\s])font-size\s*:\s*0(?![.\d])/i, { hasNoSize: true }],
];

/** Gives only what strikes or shifts text. What a sheet hides, it often shows again for another size of screen. */
export function readClasses(html: string): Map<string, string> {
  const classes = new Map<string, string>();
  for (const [sheet] of html.matchAll(/<style[^<]*(?:<!--[^<]*)?/gi)) {
    for (const rule of sheet.split('}')) {
      const [selectors = '', declarations = ''] = rule.split('{').slice(-2);
      const kept = declarations.match(/text-decoration[^;]{0,80}|vertical-align[^;]{0,20}/gi)?.join(';');
      if (!kept) continue;
      for (const selector of selectors.replace(/^<style[^>]*>|<!--/gi, '').split(',')) {
        const name = /^\w*\.([\w-]+)$/.exec(selector.trim())?.[1];
        if (name) classes.set(name, kept);
      }
    }
  }
  return classes;
}

/** An element's style, given that of the element around it. */
export function readStyle({ name, attribs }: Element, outer: Style): Style {
  const style = { ...outer, ...BY_NAME.get(name) };
  if (name === 'ol') style.list = { type: attribs.type ?? '1', last: (Number(attribs.start) || 1) - 1 };
  if (name === 'ul') style.list = undefined;
  if (attribs.hidden !== undefined) style.isHidden = true;
  const ofClasses = attribs.class?.split(/\s+/).map((it) => outer.classes?.get(it)) ?? [];
  for (const declarations of [...ofClasses, attribs.style])
    if (declarations) for (const [rule, effect] of BY_RULE) if (rule.test(declarations)) Object.assign(style, effect);
  return style;
}
