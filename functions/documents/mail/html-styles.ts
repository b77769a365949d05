// The styles of HTML that change what its text means. Of a style sheet, only the plain rules for a class count.
import type { parseDocument } from 'htmlparser2';
import type { Run } from '../runs.js';

export type Node = ReturnType<typeof parseDocument>['children'][number];
export type Element = Extract<Node, { attribs: unknown }>;

export interface Style extends Omit<Run, 'text'> {
  isHidden?: boolean;
  /** The font's size is zero. Unlike `isHidden`, an element within may undo that, and layouts rely on it. */
  hasNoSize?: boolean;
  /** The page has no colour or picture behind any of its text, so white text cannot be seen. */
  isOnPaper?: boolean;
  isWhite?: boolean;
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

const MOST_DECLARATIONS = 20;
const TELLING = /(?:text-decoration|vertical-align|display|visibility|(?<![\w-])color)[^;]{0,80}/gi;

const BY_RULE: [RegExp, Style][] = [
  [/text-decoration[^;]*line-through/i, { isStruck: true }],
  [/vertical-align\s*:\s*super/i, { shift: 'raised' }],
  [/vertical-align\s*:\s*sub/i, { shift: 'lowered' }],
  [/white-space\s*:\s*pre/i, { keepsLines: true }],
  [/(?:^|[;\s])(?:display\s*:\s*none|visibility\s*:\s*hidden|opacity\s*:\s*0\s*(?:[;!]|$))/i, { isHidden: true }],
  [/(?:^|[;\s])font(?:-size)?\s*:/i, { hasNoSize: false }],
  [/(?:^|[;\s])font-size\s*:\s*0(?![.\d])/i, { hasNoSize: true }],
  [/(?:^|[;\s])color\s*:/i, { isWhite: false }],
  [/(?:^|[;\s])color\s*:\s*(?:white|#fff|#ffffff|rgb\(255, ?255, ?255\))\s*(?:[;!]|$)/i, { isWhite: true }],
];

/** The style that a page's elements start from. */
export const readPageStyle = (html: string): Style => ({
  classes: readClasses(html),
  isOnPaper: !/background(-\w+)?\s*[:=]|bgcolor|fillcolor/i.test(html),
});

/** What a sheet hides counts only if it has no rules for other sizes of screen, which often show it again. */
function readClasses(html: string): Map<string, string> {
  const classes = new Map<string, string>();
  const mayHide = !/@media|<!--\[if/i.test(html);
  const isKept = (declaration: string) => mayHide || /^(text|vertical)/i.test(declaration);
  for (const [sheet] of html.matchAll(/<style[^<]*(?:<!--[^<]*)?/gi)) {
    for (const rule of sheet.split('}')) {
      const [selectors = '', declarations = ''] = rule.split('{').slice(-2);
      const kept = declarations.match(TELLING)?.filter(isKept).slice(-MOST_DECLARATIONS) ?? [];
      if (kept.length === 0) continue;
      for (const selector of selectors.replace(/^<style[^>]*>|<!--/gi, '').split(',')) {
        const name = /^\w*\.([\w-]+)$/.exec(selector.trim())?.[1];
        if (name) classes.set(name, override(classes.get(name), kept));
      }
    }
  }
  return classes;
}

/** A later declaration replaces an earlier one of its property, and leaves the others. */
function override(earlier: string | undefined, later: string[]): string {
  const all = [...(earlier?.split(';') ?? []), ...later].slice(-MOST_DECLARATIONS);
  return [...new Map(all.map((it) => [it.split(':')[0]?.trim(), it])).values()].join(';');
}

/** An element's style, given that of the element around it. */
export function readStyle({ name, attribs }: Element, outer: Style): Style {
  const style = { ...outer, ...BY_NAME.get(name) };
  if (name === 'ol') style.list = { type: attribs.type ?? '1', last: (Number(attribs.start) || 1) - 1 };
  if (name === 'ul') style.list = undefined;
  if (attribs.hidden !== undefined) style.isHidden = true;
  if (name === 'font' && attribs.color) style.isWhite = /^(white|#fff|#?ffffff)$/i.test(attribs.color);
  const ofClasses = attribs.class?.split(/\s+/).map((it) => outer.classes?.get(it)) ?? [];
  for (const declarations of [...ofClasses, attribs.style])
    if (declarations) for (const [rule, effect] of BY_RULE) if (rule.test(declarations)) Object.assign(style, effect);
  return style;
}
