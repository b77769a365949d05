import { textQuery } from '../../../common/contract/files.js';
import { chooseFiles, noSuchVersion } from '../file-response.js';
import { EXPLAIN_HEADER, route } from '../route.js';

export const routes = [
  route({
    method: 'GET',
    path: '/v1/text/{path}',
    access: 'tenant',
    honoursDraft: true,
    name: 'readText',
    summary: "Get what the tools see: a text file decoded, or a document's text",
    headers: EXPLAIN_HEADER,
    query: textQuery,
    answer: 'text/plain',
    handle: async ({ caller, params: { path }, query, request, signal }) => {
      const files = chooseFiles(caller.files, request);
      const options = { versionId: query.version, signal };
      const text = await (query.documents === 'false'
        ? files.readText(path, options)
        : files.view(path, { ...options, images: false }).then((view) => view?.text ?? null));
      if (text === null) throw query.version ? noSuchVersion(path) : await files.missing(path, { signal });
      const headers = {
        'Content-Type': 'text/plain; charset=utf-8',
        'Content-Security-Policy': "sandbox; default-src 'none'",
      };
      return new Response(text, { headers });
    },
  }),
];
