import {
  linkRequest,
  linksAnswer,
  linksQuery,
  type NewLinkAnswer,
  newLinkAnswer,
} from '../../../common/contract/links.js';
import { idAnswer } from '../../../common/contract/tenants.js';
import { normalizePath } from '../../../common/paths.js';
import { noteInRequestLog } from '../../core/log.js';
import { endLink, listLinks } from '../../tenants/links/manage.js';
import { route, SECRET_ANSWER, WRITE_HEADERS } from '../route.js';
import { toToolHost } from '../tool-host.js';

const headers = { 'Idempotency-Key': WRITE_HEADERS['Idempotency-Key'] };

export const routes = [
  route({
    method: 'POST',
    path: '/v1/links',
    access: 'tenant',
    name: 'createLink',
    summary: 'Make a URL that gives the present version of a file to anyone, for up to 30 days',
    headers,
    body: linkRequest,
    status: 201,
    answer: newLinkAnswer,
    handle: async (context) => {
      const { caller, body, once } = context;
      noteInRequestLog({ path: normalizePath(body.path) });
      const { makeLink } = toToolHost(context);
      // Only a dry run gives no link.
      const link = await once(
        (options) => makeLink(caller.files, body, options) as Promise<NewLinkAnswer>,
        SECRET_ANSWER,
      );
      noteInRequestLog({ link: link.id });
      return link;
    },
  }),
  route({
    method: 'GET',
    path: '/v1/links',
    access: 'tenant',
    name: 'listLinks',
    summary: 'List the links that the key may see and that have not ended, newest first',
    query: linksQuery,
    answer: linksAnswer,
    handle: ({ services, caller, query, signal }) => listLinks(services.linkParts, caller, { ...query, signal }),
  }),
  route({
    method: 'DELETE',
    path: '/v1/links/{id}',
    access: 'tenant',
    name: 'endLink',
    summary: 'End a link for good',
    headers,
    answer: idAnswer,
    handle: ({ caller, params: { id }, once }) =>
      once(async ({ signal }) => {
        await endLink(caller, id, { signal });
        noteInRequestLog({ link: id });
        return { id };
      }),
  }),
];
