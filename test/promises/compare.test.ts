import { describe, expect, it } from 'vitest';
import { z } from 'zod';
import { readSample } from './releases.js';
import { breaksIn, compare, type Direction, objectOf } from './surface/compare.js';
import { isAllowed } from './surface/exceptions.js';
import { routesOf } from './surface/http.js';

const findings = (io: Direction, was: z.ZodType, now: z.ZodType) =>
  compare(z.toJSONSchema(was, { io }), z.toJSONSchema(now, { io }), io, 'x');

const text = z.string();
const maybe = text.optional();
const [ab, abc] = [z.enum(['a', 'b']), z.enum(['a', 'b', 'c'])];
const event = (type: string, fields = {}) => z.object({ type: z.literal(type), ...fields });

describe('an input', () => {
  it.each([
    ['x.a: is gone', z.object({ a: maybe }), z.object({})],
    ['x.a: is now required', z.object({ a: maybe }), z.object({ a: text })],
    ['x.b: is now required', z.object({}), z.object({ b: text })],
    ['x: maxLength went from 9 to 8', text.max(9), text.max(8)],
    ['x: minLength went from none to 1', text, text.min(1)],
    ['x: minimum went from 0 to 1', z.number().min(0), z.number().min(1)],
    ['x: maximum went from none to 5', z.number(), z.number().max(5)],
    ['x: maxItems went from none to 5', z.array(text), z.array(text).max(5)],
    ['x: pattern went from none to "a"', text, text.regex(/a/)],
    ['x: pattern went from none to "a"', ab, text.regex(/a/)],
    ['x: pattern went from "(a|b)" to "(a|c|d)"', text.regex(/(a|b)/), text.regex(/(a|c|d)/)],
    ['x: lost "c"', abc, ab],
    ['x: lost string', text, ab],
    ['x: lost null', text.nullable(), text],
    ['x: lost number', z.number(), z.int()],
    ['x: lost any', z.unknown(), text],
    ['x: the default changed', ab.default('a'), ab.default('b')],
    ['x: additionalProperties went from none to false', z.object({}), z.strictObject({})],
    ['x[].a: lost "c"', z.array(z.object({ a: abc })), z.array(z.object({ a: ab }))],
    ['x keys: lost "c"', z.partialRecord(abc, text), z.partialRecord(ab, text)],
    ['x.*: lost "c"', z.record(text, abc), z.record(text, ab)],
  ])('is narrowed: %s', (finding, was, now) => expect(findings('input', was, now)).toEqual([finding]));

  it.each([
    ['an optional field', z.strictObject({}), z.strictObject({ a: maybe })],
    ['a field that is no longer required', z.object({ a: text }), z.object({ a: text.nullish() })],
    ['looser bounds', text.min(2).max(8), text.max(9)],
    ['another enum value', ab, abc],
    [
      'lists of what was an enum',
      ab.default('a'),
      text
        .max(99)
        .regex(/^\w+(,\w+)*$/)
        .default('a'),
    ],
    ['another type', z.int(), z.union([z.number(), text])],
  ])('may gain %s', (_, was, now) => expect(findings('input', was, now)).toEqual([]));
});

describe('an answer', () => {
  it.each([
    ['x.a: is gone', z.object({ a: text }), z.object({})],
    ['x.a: is gone', z.object({ a: maybe }), z.object({})],
    ['x.a: is now optional', z.object({ a: text }), z.object({ a: maybe })],
    ['x: may now be null', text, text.nullable()],
    ['x: may now be anything', text, z.unknown()],
    ['x: lost "c"', abc, ab],
    ['x[].a: is gone', z.array(z.object({ a: text })), z.array(z.object({}))],
    ['x.type: lost "b"', z.union([event('a'), event('b')]), z.union([event('a'), event('c')])],
    ['x.n: is gone', z.union([event('a'), event('b', { n: text })]), z.union([event('a'), event('b')])],
  ])('is narrowed: %s', (finding, was, now) => expect(findings('output', was, now)).toContain(finding));

  it.each([
    ['a field', z.object({ a: text }), z.object({ a: text, b: text })],
    ['a field that is always there', z.object({ a: text.nullish() }), z.object({ a: text })],
    ['another enum value', ab, abc],
    ['any string for an enum', ab, text],
    ['another event', z.union([event('a'), event('b')]), z.union([event('c'), event('a'), event('b')])],
  ])('may gain %s', (_, was, now) => expect(findings('output', was, now)).toEqual([]));
});

it("takes a function's parameters as inputs, and its result as an answer", () => {
  const string = { type: 'string' };
  const fn = (required: string[], returns: object) => ({
    type: 'function',
    parameters: objectOf({ 0: string }, required),
    returns,
  });
  expect(compare(fn([], objectOf({ a: string })), fn(['0'], objectOf({})), 'output', 'f')).toEqual([
    'f().0: is now required',
    'f result.a: is gone',
  ]);
  expect(compare(fn(['0'], objectOf({})), fn([], objectOf({ a: string })), 'output', 'f')).toEqual([]);
});

it('sees a route that needs a new parameter, a body or another key, or that lost an answer', () => {
  const route = (operation: object) =>
    routesOf({ paths: { '/a': { post: { responses: { 200: {} }, ...operation } } } });
  const stricter = route({
    parameters: [{ in: 'query', name: 'q', required: true, schema: {} }],
    requestBody: { required: true },
    security: [{ adminKey: [] }],
    responses: { 201: {} },
  });
  expect(breaksIn(route({ security: [{ key: [] }] }), stricter)).toEqual([
    'POST /a request.credential: lost "key"',
    'POST /a request.body: is now required',
    'POST /a request.query.q: is now required',
    'POST /a answer 200: is gone',
  ]);
});

it.each([
  'POST /v1/search request',
  'tool classic/FileAccess_SaveFile',
  'agent-file-store/client Client',
  'agent-file-store/cdk AgentFileStoreServiceProps',
  'command afs keys create',
  'variable AFS_SESSION_DAYS',
  'variable AFS_DEPLOY_MODEL_URL',
  'context modelUrl',
])('misses "%s" when it is removed, and does not mind when it is added', (name) => {
  const whole = readSample('release-1', 'surface');
  const { [name]: _, ...rest } = whole;
  expect([breaksIn(whole, rest), breaksIn(rest, whole)]).toEqual([[`${name}: is gone`], []]);
});

it('allows a new bound on a list only where that is listed, and only a generous one', () => {
  const bound = (path: string, items: number) => isAllowed(`${path}: maxItems went from none to ${items}`);
  const edits = 'tool files/file_access_replace_lines.edits';
  expect([bound(edits, 1000), bound(edits, 999), bound('another', 1000)]).toEqual([true, false, false]);
});
