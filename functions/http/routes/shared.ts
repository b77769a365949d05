import { linkErrorResponse, linkResponse } from '../link-response.js';
import { route } from '../route.js';

/** The secret in the token is the credential. A query is passed over, since mail and chat programs add their own. */
const opening = {
  path: '/v1/shared/{token}',
  access: 'public',
  answer: '*/*',
  errorResponse: linkErrorResponse,
} as const;

const REFUSALS = { 404: 'The link does not work. The body is a sentence of plain text, as with its other errors.' };

export const routes = [
  route({
    ...opening,
    method: 'GET',
    name: 'openLink',
    summary: "Download a link's file. Use the URL as it was given",
    headers: { Range: 'One range of bytes.' },
    statuses: {
      206: 'The range asked for.',
      302: 'Storage sends the file, at a URL that lasts a minute.',
      ...REFUSALS,
    },
    handle: (context) => linkResponse(context.params.token, context),
  }),
  route({
    ...opening,
    method: 'HEAD',
    name: 'statLink',
    summary: "Get the name of a link's file, and its size in X-File-Size",
    statuses: REFUSALS,
    handle: (context) => linkResponse(context.params.token, context),
  }),
];
