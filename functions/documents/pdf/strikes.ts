// A PDF strikes text out by drawing a rule through it. Lengths here are in multiples of the font size.
import { centre, spanAround, width } from './geometry.js';
import type { Glyph } from './glyphs.js';
import type { Rule, Rules } from './rule-index.js';
import type { Style } from './styles.js';

/** How far above the baseline such a rule runs. An underline and a form's line are lower, and a border is higher. */
const [LOWEST, HIGHEST] = [0.16, 0.45];

/** Marks the glyphs of a line that are struck out. */
export function markStrikes(line: Glyph[], rules: Rules): void {
  const crossed = new Map<Rule, Glyph[]>();
  let checked: Style | undefined;
  let isNearRule = false;
  for (const glyph of line) {
    const { baseline, fontSize, style } = glyph;
    const top = baseline - HIGHEST * fontSize;
    const bottom = baseline - LOWEST * fontSize;
    if (style !== checked) isNearRule = rules.level.hasAny(top, bottom);
    checked = style;
    const rule = isNearRule && glyph.text !== ' ' && rules.level.find(centre(glyph), top, bottom);
    if (rule) crossed.get(rule)?.push(glyph) ?? crossed.set(rule, [glyph]);
  }
  for (const [rule, glyphs] of crossed) {
    if (isStrike(rule, glyphs, rules)) for (const glyph of glyphs) glyph.isStruck = true;
  }
}

/** A chart's grid line or a table's border may cross text too, but it does not start and end with the text. */
function isStrike(rule: Rule, glyphs: Glyph[], rules: Rules): boolean {
  const [first] = glyphs as [Glyph];
  const { fontSize, baseline } = first;
  const text = spanAround(glyphs);
  const ends = [text.left - rule.left, rule.right - text.right].map((length) => length / fontSize);
  const overhang = Math.max(...ends);
  const share = glyphs.reduce((sum, glyph) => sum + width(glyph), 0) / width(rule);
  // A struck tab or a run of struck spaces may come before or after a longer text.
  const fits = (overhang < 0.7 && share > 0.35) || (Math.min(...ends) < 0.3 && overhang < 4 && share > 0.7);
  const hasSides = (y: number) => [rule.left, rule.right].every((x) => rules.hasUpright(y, x - 1, x + 1));
  // A cell with no padding has its borders at the ends of a strike too, but they go on above it.
  const endsAtBorder = hasSides(baseline) && (overhang > 0.1 || !hasSides(rule.y - 0.2 * fontSize));
  // Some programs paint a shaded background as many thin stripes.
  const stripe = rules.level.find(centre(first), baseline - 0.75 * fontSize, baseline - 0.55 * fontSize);
  const isShading = stripe !== undefined && Math.abs(width(stripe) - width(rule)) < 1;
  return fits && !endsAtBorder && !isShading && glyphs.some((glyph) => /[\p{L}\p{N}]/u.test(glyph.text));
}
