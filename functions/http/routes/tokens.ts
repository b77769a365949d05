import { tokenAnswer, tokenRequest } from '../../../common/contract/tenants.js';
import { checkRootIsNoFile } from '../../tenants/check-root.js';
import { iso, route } from '../route.js';

export const routes = [
  route({
    method: 'POST',
    path: '/v1/tokens',
    access: 'tenant',
    honoursDraft: true,
    name: 'createToken',
    summary: "Make a short-lived token with at most this key's rights, for a sub-agent or a browser",
    body: tokenRequest,
    status: 201,
    answer: tokenAnswer,
    handle: async ({ services, caller, body, signal }) => {
      await checkRootIsNoFile(caller.files, body.root, { signal });
      const { expiresAt, ...made } = await services.tokens.mint(caller, body, { signal });
      return { ...made, expiresAt: iso(expiresAt) };
    },
  }),
];
