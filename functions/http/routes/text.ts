import { textQuery } from '../../../common/contract/files.js';
import { route } from '../route.js';

export const routes = [
  route({
    method: 'GET',
    path: '/v1/text/{path}',
    access: 'tenant',
    name: 'readText',
    summary: "Get what the tools see: a text file decoded, or a document's text",
    query: textQuery,
    answer: 'text/plain',
    handle: async ({ caller, params: { path }, query, signal }) => {
      const files = query.at === undefined ? caller.files : caller.files.at(query.at);
      const text = await (query.documents === 'false'
        ? files.readText(path, { signal })
        : files.view(path, { images: false, signal }).then((view) => view?.text ?? null));
      if (text === null) throw await files.missing(path, { signal });
      const headers = {
        'Content-Type': 'text/plain; charset=utf-8',
        'Content-Security-Policy': "sandbox; default-src 'none'",
      };
      return new Response(text, { headers });
    },
  }),
];
