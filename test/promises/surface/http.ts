import { openService } from '../../support/service.js';
import { objectOf, type Schema, type Surface } from './compare.js';

/** A release that adds a tool set adds its name here, before it freezes its own surface. */
const TOOL_SETS = ['files', 'classic', 'workspace', 'memory', 'search', 'tables', 'share'];
const PROSE = ['description', 'summary', 'title', 'examples'];

/** Puts each reference's target in its place, and drops the wording, which is free to change. */
function plain(node: unknown, document: Schema, holdsFields = false): Schema {
  if (Array.isArray(node)) return node.map((item) => plain(item, document));
  if (typeof node !== 'object' || node === null) return node as Schema;
  if ('$ref' in node) {
    const steps = String(node.$ref).split('/').slice(1);
    const target = steps.reduce((parent, step) => parent[step], document);
    return plain(target, document);
  }
  const kept = Object.entries(node).filter(([name]) => holdsFields || !PROSE.includes(name));
  return Object.fromEntries(
    kept.map(([name, value]) => [name, plain(value, document, !holdsFields && name === 'properties')]),
  );
}

function requestOf({ parameters = [], requestBody, security = [] }: Schema): Schema {
  const fields: Record<string, Schema> = {};
  const required = requestBody?.required ? ['body'] : [];
  for (const parameter of parameters) {
    fields[`${parameter.in}.${parameter.name}`] = parameter.schema;
    if (parameter.required) required.push(`${parameter.in}.${parameter.name}`);
  }
  for (const [type, { schema = {} }] of Object.entries<Schema>(requestBody?.content ?? {})) {
    fields[type === 'application/json' ? 'body' : `body(${type})`] = schema;
  }
  fields.credential = security.length > 0 ? { enum: security.flatMap(Object.keys) } : {};
  return objectOf(fields, required);
}

export function routesOf(document: Schema): Surface {
  const surface: Surface = {};
  for (const [path, operations] of Object.entries<Schema>(plain(document.paths, document))) {
    for (const [method, operation] of Object.entries<Schema>(operations)) {
      const route = `${method.toUpperCase()} ${path}`;
      surface[`${route} request`] = { input: requestOf(operation) };
      surface[`${route} operationId`] = { output: { const: operation.operationId } };
      for (const [status, { content = {} }] of Object.entries<Schema>(operation.responses)) {
        const bodies = Object.entries<Schema>(content).map(([type, { schema = {} }]) => [type, schema]);
        surface[`${route} answer ${status}`] = { output: objectOf(Object.fromEntries(bodies)) };
      }
    }
  }
  return surface;
}

/** The routes and the tools, as a running service describes them. */
export async function httpSurface(): Promise<Surface> {
  const api = await (await openService()).admin.tenant('t');
  const surface = routesOf((await api.get('/openapi.json')).json);
  for (const set of TOOL_SETS) {
    const { tools = [] } = (await api.get(`/v1/tools?toolset=${set}&format=anthropic`)).json;
    for (const { name, input_schema: schema } of tools)
      surface[`tool ${set}/${name}`] = { input: plain(schema, schema) };
  }
  return surface;
}
