// This runs in a worker thread. A caller's schema can take any time and memory to apply, and a thread can be stopped.
import { Ajv, type ErrorObject, type Options, type ValidateFunction } from 'ajv';
import { Ajv2020 } from 'ajv/dist/2020.js';
import { fullFormats } from 'ajv-formats/dist/formats.js';

export interface SchemaCheck {
  schema: Record<string, unknown>;
  /** The text of a value to hold against the schema. Without it, the schema alone is checked. */
  json?: string;
}

/** What is wrong with one check: with its schema, or else with its value. */
export interface SchemaFault {
  index: number;
  of: 'schema' | 'value';
  problem: string;
}

const NAMED_ERRORS = 5;
/**
 * One value of each type, to detect a schema that refers to itself without end: it overflows the stack on one of them.
 */
const PROBES = [null, true, 0, '', [], {}];

/** Patterns that were written for other languages often have escapes, such as `\_`, that the `u` flag refuses. */
function compilePattern(pattern: string, flags: string): RegExp {
  try {
    return new RegExp(pattern, flags);
  } catch {
    return new RegExp(pattern);
  }
}

/** Unknown keywords and formats are passed over, as the standard says. With no `loadSchema`, nothing is ever fetched. */
const OPTIONS: Options = {
  formats: fullFormats,
  strict: false,
  allErrors: true,
  logger: false,
  ownProperties: true,
  // Without this, 0.07 is no multiple of 0.01.
  multipleOfPrecision: 9,
  code: { regExp: Object.assign(compilePattern, { code: 'compilePattern' }) },
};

/** These check schemas against their dialect of JSON Schema. They are slow to make and keep nothing of a caller's, so they are shared. */
const dialect7 = { Validator: Ajv, schemaChecker: new Ajv(OPTIONS) };
const dialect2020 = { Validator: Ajv2020, schemaChecker: new Ajv2020(OPTIONS) };

/** Many generators name no dialect, or that of 2019, and write a tuple as draft 7 does. */
function chooseDialect(named: string, schema: SchemaCheck['schema']) {
  if (/draft-0\d/.test(named)) return dialect7;
  const fits = ({ schemaChecker }: typeof dialect7) => schemaChecker.validateSchema(schema);
  return !named.includes('2020') && !fits(dialect2020) && fits(dialect7) ? dialect7 : dialect2020;
}

/** Each schema gets a validator of its own, so that none can refer to another. `$async` would let every value pass. */
function compile({ $schema, $async: _, ...schema }: SchemaCheck['schema']): ValidateFunction {
  const { Validator, schemaChecker } = chooseDialect(String($schema), schema);
  schemaChecker.validateSchema(schema, true);
  return new Validator({ ...OPTIONS, validateSchema: false }).compile(schema);
}

function describe({ instancePath, message, params }: ErrorObject): string {
  const detail = params.additionalProperty ?? params.allowedValues ?? params.allowedValue;
  return `${instancePath || 'the value'} ${message}${detail === undefined ? '' : `: ${JSON.stringify(detail)}`}`;
}

function describeThrown(error: unknown): string {
  if (error instanceof RangeError) return 'a $ref leads back to itself without end';
  const { missingRef, message } = Object(error);
  return missingRef ? `the $ref ${missingRef} is not within the schema, and nothing is fetched` : String(message);
}

/** Gives the first fault, if there is one. */
export function checkSchemas(checks: SchemaCheck[]): { fault?: SchemaFault } {
  for (const [index, { schema, json }] of checks.entries()) {
    try {
      const validate = compile(schema);
      if (json === undefined) for (const probe of PROBES) validate(probe);
      else if (!validate(JSON.parse(json))) {
        const problem = (validate.errors ?? []).slice(0, NAMED_ERRORS).map(describe).join('; ');
        return { fault: { index, of: 'value', problem } };
      }
    } catch (error) {
      return { fault: { index, of: 'schema', problem: describeThrown(error) } };
    }
  }
  return {};
}
