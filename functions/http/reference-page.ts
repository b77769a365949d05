import { html, raw } from 'hono/html';
import { shellWord } from '../../common/quote.js';
import type { JsonSchema } from '../tools/arguments.js';

interface Parameter {
  name: string;
  in: string;
  required?: boolean;
  description?: string;
  schema: JsonSchema;
}

type MediaTypes = Record<string, { schema: JsonSchema }>;

interface Operation {
  operationId: string;
  summary: string;
  tags: string[];
  security: object[];
  parameters: Parameter[];
  requestBody?: { content: MediaTypes };
  responses: Record<string, { description?: string; content?: MediaTypes }>;
}

export interface ApiDocument {
  paths: Record<string, Record<string, Operation>>;
  components: { responses: { Error: { description: string } } };
}

export const REFERENCE_STYLE = `
:root{color-scheme:light dark;--line:light-dark(#dcdfe4,#363a42);--soft:light-dark(#f4f5f7,#22252b);--link:light-dark(#1d4ed8,#93b4ff)}
body{margin:0;display:flex;font:15px/1.5 system-ui,sans-serif;background:light-dark(#fff,#17191d)}
nav{position:sticky;top:0;height:100vh;overflow:auto;flex:none;width:21rem;padding:0 1rem 1rem;box-sizing:border-box;background:var(--soft);font-size:13px}
nav a{display:block;padding:.1rem 0;text-decoration:none}a{color:var(--link)}
main{min-width:0;max-width:54rem;padding:0 2rem 4rem}section{border-top:1px solid var(--line);margin-top:2rem}
code,pre,h2,nav a{font-family:ui-monospace,monospace}h2{font-size:17px;overflow-wrap:anywhere}h3{font-size:14px;margin:1rem 0 .3rem}
pre{background:var(--soft);padding:.8rem;border-radius:6px;white-space:pre-wrap;overflow-wrap:anywhere;font-size:13px}
table{border-collapse:collapse;width:100%;font-size:14px;table-layout:fixed}td{border-top:1px solid var(--line);padding:.3rem .6rem .3rem 0;vertical-align:top;overflow-wrap:anywhere}
td:last-child{width:42%}@media(max-width:55rem){body{display:block}nav{position:static;width:auto;height:auto}main{padding:0 1rem}}`;

const SAMPLES: Record<string, string> = { path: 'notes/today.md', name: 'file_access_write' };

/** The examples that write all join this change set, and the examples of change sets all name it. */
const CHANGE_SET = 'my-change';

const SAMPLES_UNDER: Record<string, typeof SAMPLES> = { directories: { path: 'drafts' }, changes: { id: CHANGE_SET } };

const variantsOf = (schema: JsonSchema): JsonSchema[] => (schema.anyOf ?? schema.oneOf ?? [schema]) as JsonSchema[];

function describeType(schema: JsonSchema): string {
  const describe = (variant: JsonSchema): string => {
    const values = (variant.enum ?? ('const' in variant ? [variant.const] : undefined)) as unknown[] | undefined;
    if (values && values.length <= 8) return values.map((value) => JSON.stringify(value)).join(' | ');
    return variant.items ? `list of ${describeType(variant.items)}` : (variant.type ?? 'any');
  };
  return [...new Set(variantsOf(schema).map(describe))].join(' | ');
}

type Row = [name: string, type: string, description: string];

/** One row for each field, with nested fields under dotted names. */
function toRows(schema: JsonSchema, prefix = ''): Row[] {
  const rows = variantsOf(schema).flatMap((variant): Row[] => {
    if (variant.items) return toRows(variant.items, prefix.replace(/\.$/, '[].'));
    return Object.entries(variant.properties ?? {}).flatMap(([name, field]): Row[] => {
      const description = String(field.description ?? variantsOf(field)[0]?.description ?? '');
      return [
        [prefix + name + (variant.required?.includes(name) ? '' : '?'), describeType(field), description],
        ...toRows(field, `${prefix}${name}.`),
      ];
    });
  });
  return [...new Map(rows.map((row) => [row.join(), row])).values()];
}

const table = (title: string, rows: Row[]) =>
  rows.length > 0 &&
  html`<h3>${title}</h3><table>${rows.map(([name, type, description]) => html`<tr><td><code>${name}</code></td><td>${type}</td><td>${description}</td></tr>`)}</table>`;

/** The schema's own example, or else its required fields with placeholders. */
function buildExample(schema: JsonSchema): unknown {
  const [given] = (schema.examples ?? schema.enum ?? []) as unknown[];
  if (given !== undefined) return given;
  if (schema.items) return [buildExample(schema.items)];
  if (schema.type !== 'object') return { boolean: true, integer: 1 }[schema.type ?? ''] ?? '...';
  return Object.fromEntries(
    (schema.required ?? []).map((name) => [name, buildExample(schema.properties?.[name] ?? {})]),
  );
}

function buildCurlCommand(method: string, path: string, { security, parameters, requestBody }: Operation): string {
  const json = requestBody?.content['application/json'];
  const samples = { ...SAMPLES, ...SAMPLES_UNDER[path.split('/')[2] ?? ''] };
  const url = path.replace(/\{(\w+)\}/g, (_, name: string) => samples[name] ?? name.toUpperCase());
  return [
    `curl ${{ GET: '', HEAD: '-I ' }[method] ?? `-X ${method} `}"$AFS_URL${url}"`,
    ...security.map((scheme) => `-H "Authorization: Bearer $${'adminKey' in scheme ? 'AFS_ADMIN_KEY' : 'AFS_KEY'}"`),
    ...(parameters.some(({ name }) => name === 'X-Change-Set') ? [`-H "X-Change-Set: ${CHANGE_SET}"`] : []),
    ...(path === '/mcp' ? ['-H "Accept: application/json, text/event-stream"'] : []),
    ...(json ? [`-H "Content-Type: application/json" -d ${shellWord(JSON.stringify(buildExample(json.schema)))}`] : []),
    ...(requestBody && !json ? ["--data-binary 'Buy milk.'"] : []),
  ].join(' \\\n  ');
}

const formatBody = (content?: MediaTypes): string =>
  content ? `The body is ${'*/*' in content ? "the file's bytes" : Object.keys(content).join(' or ')}.` : '';

function section(method: string, path: string, operation: Operation) {
  const { operationId, summary, parameters, requestBody, responses } = operation;
  const listFields = (content?: MediaTypes) => toRows(content?.['application/json']?.schema ?? {});
  const parameterRow = (it: Parameter): Row => [
    it.name + (it.required ? '' : '?'),
    `${it.in}: ${describeType(it.schema)}`,
    String(it.description ?? it.schema.description ?? ''),
  ];
  const answers = Object.entries(responses).filter(([status]) => status !== 'default');
  return html`<section id="${operationId}"><h2>${method} ${path}</h2><p>${summary}.</p><pre>${buildCurlCommand(method, path, operation)}</pre>
${table('Parameters', parameters.map(parameterRow))}${table('Body', listFields(requestBody?.content))}
${answers.map(
  ([status, { description, content }]) =>
    table(`Answer ${status}`, listFields(content)) ||
    html`<h3>Answer ${status}</h3><p>${description} ${formatBody(content)}</p>`,
)}</section>`;
}

/** The API reference as one page, with no script and nothing from other hosts. */
export async function referencePage({ paths, components }: ApiDocument): Promise<string> {
  const all = Object.entries(paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, operation]) => ({ method: method.toUpperCase(), path, operation })),
  );
  const groups = [...new Set(all.map(({ operation }) => operation.tags[0]))].map((tag) => ({
    tag,
    members: all.filter(({ operation }) => operation.tags[0] === tag),
  }));
  return String(
    await html`<!doctype html><html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width,initial-scale=1">
<title>Agent File Store API</title><style>${raw(REFERENCE_STYLE)}</style>
<nav aria-label="Routes">${groups.map(({ tag, members }) => html`<p><b>${tag}</b>${members.map((it) => html`<a href="#${it.operation.operationId}">${it.method} ${it.path}</a>`)}</p>`)}</nav>
<main><h1>Agent File Store API</h1>
<p>Made from <a href="openapi.json">openapi.json</a>. The examples take the service's address from <code>AFS_URL</code> and a tenant's key from <code>AFS_KEY</code>. A name that ends in <code>?</code> is optional.</p>
<p>To try an undo, <a href="#writeFile">write a file</a>, <a href="#getChangeSet">see what changed</a>, and <a href="#undoChangeSet">take it back</a>. Writes can be undone together when they name one change set in <code>X-Change-Set</code>, as the examples do.</p>
<p>A failure is <code>{"error": {"code", "message"}}</code>. ${components.responses.Error.description}</p>
${groups.flatMap(({ members }) => members.map((it) => section(it.method, it.path, it.operation)))}</main></html>`,
  );
}
