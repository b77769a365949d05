import { z } from 'zod';
import type { Route } from '../../functions/http/route.js';

/** The file that the tests of every route aim at. */
export const PATH = 'private/plan.txt';

/** Values that aim a request at the owner's data, by the name of the field. */
const AIMED: Record<string, unknown> = {
  path: PATH,
  from: PATH,
  paths: [PATH],
  pattern: 'content',
  glob: '**',
  query: 'plan',
  overwrite: true,
  force: true,
  recursive: true,
};

/** For a body that has no example: a plain value for each field that it requires. */
function requiredIn(body: z.ZodType): object {
  const { required = [], properties = {} } = z.toJSONSchema(body, { io: 'input' });
  const plain: Record<string, unknown> = { string: 'x', boolean: true, integer: 1, number: 1, array: [], object: {} };
  const sampleOf = ({ type, enum: choices }: z.core.JSONSchema.JSONSchema) => choices?.[0] ?? plain[String(type)];
  return Object.fromEntries(required.map((name) => [name, sampleOf(Object(properties[name]))]));
}

export function bodyFor({ body, path }: Route, versionId: string, tool: string): unknown {
  if (!body || body === 'bytes') return body && 'replaced';
  if (path.includes('/tools/')) return { fileName: PATH };
  if (path === '/mcp')
    return { jsonrpc: '2.0', id: 1, method: 'tools/call', params: { name: tool, arguments: { fileName: PATH } } };
  if (path === '/v1/batch/write') return { files: [{ path: PATH, content: btoa('replaced') }] };
  if (path === '/v1/batch/delete') return { files: [{ path: PATH }] };
  const shape = body instanceof z.ZodObject ? body.shape : {};
  const aimed = Object.entries({ ...AIMED, versionId, version: versionId }).filter(([name]) => name in shape);
  const examples = (body.meta()?.examples as object[] | undefined) ?? [requiredIn(body)];
  const valid = examples
    .flatMap((example) => [{ ...example, ...Object.fromEntries(aimed) }, example])
    .find((one) => body.safeParse(one).success);
  if (!valid) throw new Error(`Give the body of ${path} an example with .meta({ examples }), so that it can be tried.`);
  return valid;
}
