import { isDeepStrictEqual } from 'node:util';

/** JSON Schema. A function is `{type: 'function', parameters, returns}`, and a class or wrapper has its name as type. */
// biome-ignore lint/suspicious/noExplicitAny: a schema holds keywords of every shape
export type Schema = Record<string, any>;

/** An input is what a program sends, so it may accept more. An output is what a program reads, so it may hold more. */
export type Direction = 'input' | 'output';

/** Everything that programs rely on, each part under a name such as `POST /v1/search request`. */
export type Surface = Record<string, Partial<Record<Direction, Schema>>>;

export const objectOf = (properties: Record<string, Schema>, required: string[] = []): Schema => ({
  type: 'object',
  properties,
  required,
});

const LOWER_BOUNDS = ['minimum', 'exclusiveMinimum', 'minLength', 'minItems', 'minProperties'];
const UPPER_BOUNDS = ['maximum', 'exclusiveMaximum', 'maxLength', 'maxItems', 'maxProperties'];
/** Whether one such rule is looser than another cannot be computed, so any new one counts as tighter. */
const OTHER_RULES = ['pattern', 'format', 'multipleOf', 'uniqueItems', 'prefixItems', 'allOf', 'not', 'if'];

/** A line for each way in which `current` could break a program that was written against `released`. */
export function breaksIn(released: Surface, current: Surface): string[] {
  return Object.entries(released).flatMap(([name, part]) =>
    (Object.keys(part) as Direction[]).flatMap((direction) => {
      const now = current[name]?.[direction];
      return now ? compare(part[direction] as Schema, now, direction, name) : [`${name}: is gone`];
    }),
  );
}

export function compare(was: Schema, now: Schema, direction: Direction, path: string): string[] {
  const [before, after] = [alternativesOf(was), alternativesOf(now)];
  const breaks = before.flatMap((old) => {
    const candidates = after.filter((one) => covers(one, old, direction));
    if (candidates.length === 0) {
      const isHarmless = direction === 'output' && ['null', 'undefined'].includes(old.type);
      return isHarmless ? [] : [`${path}: lost ${'const' in old ? JSON.stringify(old.const) : (old.type ?? 'any')}`];
    }
    // The closest candidate is taken to be what the old alternative has become.
    return candidates.map((one) => compareOne(old, one, direction, path)).sort((a, b) => a.length - b.length)[0] ?? [];
  });
  if (direction === 'input' && 'default' in was && !isDeepStrictEqual(was.default, now.default)) {
    breaks.push(`${path}: the default changed`);
  }
  if (direction === 'output') {
    const unexpected = after.filter((one) => !before.some((old) => includesType(old.type, one.type)));
    breaks.push(...unexpected.map((one) => `${path}: may now be ${one.type ?? 'anything'}`));
  }
  return [...new Set(breaks)];
}

/** Spells out unions, lists of types and enums, so that each alternative has one type and at most one value. */
function alternativesOf(schema: Schema): Schema[] {
  const { anyOf, oneOf, enum: values, ...rest } = schema;
  if (anyOf ?? oneOf) return (anyOf ?? oneOf).flatMap((one: Schema) => alternativesOf({ ...rest, ...one }));
  if (values) return values.flatMap((value: unknown) => alternativesOf({ ...rest, const: value }));
  if (rest.const === null) return [{ type: 'null' }];
  if ('const' in rest) return [{ ...rest, type: Number.isInteger(rest.const) ? 'integer' : typeof rest.const }];
  return [rest.type].flat().map((type) => ({ ...rest, type }));
}

const includesType = (wide: string | undefined, narrow: string | undefined): boolean =>
  wide === undefined || wide === narrow || (wide === 'number' && narrow === 'integer');

function covers(now: Schema, was: Schema, direction: Direction): boolean {
  if (direction === 'output' && !('const' in was)) return includesType(was.type, now.type);
  return 'const' in now ? now.const === was.const : includesType(now.type, was.type);
}

function compareOne(was: Schema, now: Schema, direction: Direction, path: string): string[] {
  const opposite = direction === 'input' ? 'output' : 'input';
  const inner = (keyword: string, suffix: string, way: Direction = direction) =>
    was[keyword] || now[keyword] ? compare(asSchema(was[keyword]), asSchema(now[keyword]), way, path + suffix) : [];
  const isOpen = was.additionalProperties !== false;
  return [
    ...(direction === 'input' ? tighterRules(was, now, path) : []),
    ...(now.type === undefined ? [] : changedFields(was, now, direction, path)),
    ...inner('items', '[]'),
    ...inner('contentSchema', ' content'),
    ...inner('propertyNames', ' keys'),
    ...(isOpen ? inner('additionalProperties', '.*') : []),
    ...(now.type === 'function' ? [...inner('parameters', '()', opposite), ...inner('returns', ' result')] : []),
  ];
}

const asSchema = (value: unknown): Schema => (typeof value === 'object' && value !== null ? value : {});

function changedFields(was: Schema, now: Schema, direction: Direction, path: string): string[] {
  const breaks = Object.entries<Schema>(was.properties ?? {}).flatMap(([name, field]) =>
    Object.hasOwn(now.properties ?? {}, name)
      ? compare(field, now.properties[name], direction, `${path}.${name}`)
      : [`${path}.${name}: is gone`],
  );
  const requiredOnlyIn = (one: Schema, other: Schema): string[] =>
    (one.required ?? []).filter((name: string) => !other.required?.includes(name));
  if (direction === 'input')
    return [...breaks, ...requiredOnlyIn(now, was).map((n) => `${path}.${n}: is now required`)];
  const optional = requiredOnlyIn(was, now).filter((name) => now.properties?.[name]);
  return [...breaks, ...optional.map((name) => `${path}.${name}: is now optional`)];
}

function tighterRules(was: Schema, now: Schema, path: string): string[] {
  const old = 'const' in was ? rulesMetBy(was.const, now) : was;
  const tighter = [
    ...LOWER_BOUNDS.filter((rule) => now[rule] > (old[rule] ?? Number.NEGATIVE_INFINITY)),
    ...UPPER_BOUNDS.filter((rule) => now[rule] < (old[rule] ?? Number.POSITIVE_INFINITY)),
    ...OTHER_RULES.filter((rule) => rule in now && !isDeepStrictEqual(now[rule], old[rule])).filter(
      (rule) => rule !== 'pattern' || !onlyGainsWords(old.pattern, now.pattern),
    ),
    ...(now.additionalProperties === false && was.additionalProperties !== false ? ['additionalProperties'] : []),
  ];
  const show = (value: unknown) => JSON.stringify(value) ?? 'none';
  return tighter.map((rule) => `${path}: ${rule} went from ${show(old[rule])} to ${show(now[rule])}`);
}

/** Whether two patterns differ only in that a choice of plain words, such as `(a|b)`, has more of them now. */
function onlyGainsWords(was = '', now = ''): boolean {
  const [before = [], after = []] = [was, now].map((pattern) => pattern.split(/\((\w+(?:\|\w+)+)\)/));
  const isKept = (part: string, at: number) =>
    at % 2 === 0 ? part === after[at] : part.split('|').every((word) => after[at]?.split('|').includes(word));
  return before.length === after.length && before.every(isKept);
}

/** The tightest rules that one value of an enum meets, for when the enum has become a plain string or number. */
function rulesMetBy(value: unknown, { pattern }: Schema): Schema {
  if (typeof value !== 'string') return { minimum: value, maximum: value };
  const matches = pattern !== undefined && new RegExp(pattern).test(value);
  return { minLength: value.length, maxLength: value.length, pattern: matches ? pattern : undefined };
}
