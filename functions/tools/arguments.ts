import { z } from 'zod';
import { checkJsonText, checkJsonValue } from '../../common/json-size.js';
import { tryParseJson } from '../../common/parse-json.js';
import { validate } from '../../common/validate.js';

export interface JsonSchema {
  type?: string;
  properties?: Record<string, JsonSchema>;
  required?: string[];
  items?: JsonSchema;
  [keyword: string]: unknown;
}

interface Signature {
  name: string;
  schema: z.ZodObject;
}

/** A bound this large guides no model, and is too long to spell out in a grammar. */
const GRAMMAR_REPETITIONS = 1000;

const schemas = new WeakMap<z.ZodObject, JsonSchema>();

/** Plain JSON Schema with one `type` for each argument, since some model servers refuse a list of types. */
export function toParameterSchema({ schema }: Signature): JsonSchema {
  let parameters = schemas.get(schema);
  if (!parameters) {
    const { $schema: _, ...rest } = z.toJSONSchema(schema, {
      io: 'input',
      override: ({ jsonSchema }) => {
        if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
        // llama.cpp makes a grammar of the schema, and refuses the request if it cannot. The call is checked here anyway.
        if (jsonSchema.pattern && !/^\^.*\$$/.test(jsonSchema.pattern)) delete jsonSchema.pattern;
        for (const bound of ['maxLength', 'maxItems'] as const)
          if ((jsonSchema[bound] ?? 0) >= GRAMMAR_REPETITIONS) delete jsonSchema[bound];
      },
    });
    parameters = { required: [], ...rest } as JsonSchema;
    schemas.set(schema, parameters);
  }
  return parameters;
}

/**
 * Takes the shapes that models send in place of the declared ones: `null` for "not given", booleans and whole numbers
 * in quotes, a list or an object as JSON text, one object for a list of one, and `file_name` for `fileName`.
 */
function coerce(given: unknown, schema: JsonSchema | undefined): unknown {
  if (!schema) return given;
  const value = typeof given === 'string' ? unquote(given, schema) : given;
  if (Array.isArray(value)) return value.map((item) => coerce(item, schema.items));
  if (typeof value !== 'object' || value === null) return value;
  if (schema.items?.type === 'object') return [coerce(value, schema.items)];
  const { properties, required } = schema;
  if (!properties) return value;
  const declared = new Map(Object.keys(properties).map((name) => [looseName(name), name]));
  const taken = new Set(Object.keys(value));
  const entries: [string, unknown][] = [];
  for (const [written, field] of Object.entries(value)) {
    const meant = Object.hasOwn(properties, written) ? written : declared.get(looseName(written));
    // An argument that is given twice keeps its second spelling, and so is refused.
    const name = meant !== undefined && !taken.has(meant) ? meant : written;
    taken.add(name);
    if (name !== meant) entries.push([name, field]);
    else if (field !== null || required?.includes(name)) entries.push([name, coerce(field, properties[name])]);
  }
  return Object.fromEntries(entries);
}

const looseName = (name: string): string => name.replace(/[-_]/g, '').toLowerCase();

function unquote(text: string, { type }: JsonSchema): unknown {
  if (type === 'boolean' && /^(true|false)$/i.test(text)) return text.toLowerCase() === 'true';
  if (type === 'integer' && /^-?\d{1,15}$/.test(text)) return Number(text);
  if (type === 'number' && /^-?\d{1,9}(\.\d{1,6})?$/.test(text)) return Number(text);
  if (type !== 'array' && type !== 'object') return text;
  checkJsonText(text, 'arguments');
  return tryParseJson(text, text);
}

/** Such as `fileName, edits: [{line_number, expected_line?}]`. */
function formatSignature({ properties = {}, required }: JsonSchema): string {
  const fields = Object.entries(properties).map(([name, { items }]) => {
    const shape = items?.properties ? `: [{${formatSignature(items)}}]` : '';
    return `${name}${required?.includes(name) ? '' : '?'}${shape}`;
  });
  return fields.join(', ');
}

export function parseArguments(tool: Signature, args: unknown): Record<string, unknown> {
  const parameters = toParameterSchema(tool);
  const advice = `Nothing was done. Call it as ${tool.name}(${formatSignature(parameters)}).`;
  // `coerce` copies every value, so the size is checked before it.
  checkJsonValue(args, 'arguments');
  return validate(tool.schema, coerce(args ?? {}, parameters), 'arguments', advice);
}
