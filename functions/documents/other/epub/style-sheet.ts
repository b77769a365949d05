// What a book's CSS does to the meaning of its text. Only selectors of one tag, one class or both are applied.
import type { Look } from '../cues.js';

const TAGS = new Map<string, Look>([
  ['sup', { shift: 'raised' }],
  ['sub', { shift: 'lowered' }],
  ...['s', 'strike', 'del'].map((tag): [string, Look] => [tag, { isStruck: true }]),
]);
/** A block that is moved is not raised among other text. */
const INLINE = /^(span|a|su[pb]|small|em|i|b|strong|font)$/;

/** Books raise text by its alignment, or leave it on the baseline and move it. */
function readShift(style: Map<string, string>): Look['shift'] {
  const alignment = style.get('vertical-align') ?? '';
  const measure = (name: string) => Number.parseFloat(style.get(name) ?? '') || 0;
  const height =
    measure('vertical-align') + (style.get('position') === 'relative' ? measure('bottom') - measure('top') : 0);
  if (height > 0 || /^(super|(text-)?top)/.test(alignment)) return 'raised';
  return height < 0 || alignment.startsWith('sub') ? 'lowered' : undefined;
}

function readDeclarations(declarations: string): Look {
  const pairs = declarations
    .toLowerCase()
    .split(';')
    .map((it) => it.split(':'));
  const style = new Map(pairs.map(([name = '', value = '']) => [name.trim(), value.trim()]));
  const [display, line] = [
    style.get('display') ?? style.get('visibility'),
    style.get('text-decoration') ?? style.get('text-decoration-line'),
  ];
  const shift = readShift(style);
  return {
    ...(display && { isHidden: /^(none|hidden)/.test(display) }),
    ...(line && { isStruck: line.includes('line-through') }),
    ...(shift && { shift }),
  };
}

/** The looks that a style sheet gives, by their selectors. */
export type Rules = Map<string, Look>;

export function readRules(css: string): Rules {
  const rules: Rules = new Map();
  const parts = css.replace(/\/\*.*?(?:\*\/|$)/gs, '').split(/([{}])/);
  let depth = 0;
  for (const [at, part] of parts.entries()) {
    if (part === '}') depth = Math.max(0, depth - 1);
    // The rules inside another, such as `@media`, hold only for some readers.
    if (part !== '{' || depth++ > 0 || parts[at + 2] !== '}') continue;
    const look = readDeclarations(parts[at + 1] ?? '');
    for (const selector of (parts[at - 1]?.split(';').at(-1) ?? '').split(',').map((it) => it.trim())) {
      rules.set(selector, { ...rules.get(selector), ...look });
    }
  }
  return rules;
}

/** The look inside an element. A line through text, and hiding, cannot be undone further in. */
export function findLook(outer: Look, tag: string, attributes: Record<string, string>, sheets: Rules[]): Look {
  const classes = attributes.class?.split(/\s+/).map((name) => `.${name}`) ?? [];
  const selectors = [tag, ...classes, ...classes.map((it) => tag + it)];
  const own: Look = Object.assign(
    { isHidden: 'hidden' in attributes, ...TAGS.get(tag) },
    ...selectors.flatMap((selector) => sheets.map((rules) => rules.get(selector))),
    readDeclarations(attributes.style ?? ''),
  );
  return {
    isHidden: outer.isHidden || own.isHidden,
    isStruck: outer.isStruck || own.isStruck,
    shift: (INLINE.test(tag) && own.shift) || outer.shift,
  };
}
