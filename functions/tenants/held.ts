import { AfsError } from '../../common/errors.js';
import { quote } from '../../common/quote.js';
import { parseDraftId } from '../layers/draft/layout.js';
import type { Principal } from './caller.js';

/*
 * A key or token may be held to a draft. Its id always means a draft of the credential's own root. So a token with a
 * root below its key's works in that root's draft of the same id, which the tenant's key knows as `id@tag`.
 */

type InDraft = Pick<Principal, 'draft' | 'isHeld'>;

export const holdTo = (draft: string | undefined): InDraft => (draft === undefined ? {} : { draft, isHeld: true });

/** The principal of a request that names this draft, or none. */
export function enterDraft(principal: Principal, named: string | undefined): Principal {
  if (named === undefined || named === principal.draft) return principal;
  if (principal.draft === undefined) return { ...principal, draft: named };
  throw new AfsError(
    'forbidden',
    `This key or token is held to the draft ${quote(principal.draft, 160)}, and cannot work in ${quote(named, 160)}.`,
  );
}

/** The draft that a new token is held to. No request in a draft makes a token that can leave it. */
export function chooseTokenDraft({ draft, isHeld }: InDraft, asked: string | undefined): string | undefined {
  if (draft === undefined) return asked;
  const { id, tag } = parseDraftId(draft);
  if (tag !== undefined) {
    const advice = `Leave X-Draft out, and give that root as root and ${quote(id, 160)} as draft.`;
    throw new AfsError('invalid_request', `A token cannot be held to another root's draft. ${advice}`);
  }
  if (asked === undefined || asked === id) return id;
  throw new AfsError(
    isHeld ? 'forbidden' : 'invalid_request',
    `This request is in the draft ${quote(id, 160)}, so its token cannot be held to ${quote(asked, 160)}.`,
  );
}
