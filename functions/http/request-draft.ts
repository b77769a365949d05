import { AfsError } from '../../common/errors.js';
import { quote } from '../../common/quote.js';
import { noteInRequestLog } from '../core/log.js';
import { parseDraftId } from '../layers/draft/layout.js';
import type { Principal } from '../tenants/caller.js';
import { enterDraft } from '../tenants/held.js';
import type { Route } from './route.js';

type DraftTerms = Pick<Route, 'honoursDraft' | 'query'>;

const refusal = (why: string) => new AfsError('invalid_request', `${why} Nothing was done.`);

/**
 * The draft that a request names in `X-Draft`, or in `?draft=` if its route has that parameter. Whatever is in doubt is
 * refused, since a request that was meant for a draft would otherwise work on the real files.
 */
export function readNamedDraft(request: Request, { query }: DraftTerms = {}): string | undefined {
  const inQuery = new URL(request.url).searchParams.getAll('draft');
  if (inQuery.length > 0 && !query?.shape.draft)
    throw refusal('This route takes no ?draft=. A draft is named in the header X-Draft.');
  const [named, other] = new Set([request.headers.get('x-draft') ?? [], inQuery].flat());
  if (named === undefined) return undefined;
  if (named === '' || other === '')
    throw refusal("The draft's id is empty. Give one, or leave X-Draft and ?draft= out to work on the real files.");
  if (other !== undefined)
    throw refusal(`The request names two drafts, ${quote(named, 160)} and ${quote(other, 160)}.`);
  parseDraftId(named);
  return named;
}

const NOT_IN_DRAFT = 'This route cannot work within a draft.';

/** Refuses a request that names a draft, unless its route honours one. */
export function admitNamedDraft(named: string | undefined, route: DraftTerms): void {
  if (named === undefined) return;
  noteInRequestLog({ draft: named });
  if (!route.honoursDraft) throw refusal(`${NOT_IN_DRAFT} Send the request without X-Draft.`);
}

/** The principal, in the draft that the request names or its credential is held to. */
export function admitToDraft(principal: Principal, request: Request, route: DraftTerms): Principal {
  const named = readNamedDraft(request, route);
  const entered = enterDraft(principal, named);
  if (entered.isHeld && !route.honoursDraft) {
    const advice = 'Send the request with a key that is not held to one.';
    throw new AfsError('forbidden', `${NOT_IN_DRAFT} ${advice} Nothing was done.`);
  }
  admitNamedDraft(named, route);
  return entered;
}
