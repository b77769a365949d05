import { AfsError, ignoring } from '../../common/errors.js';
import { baseName } from '../../common/paths.js';
import { noteInRequestLog } from '../core/log.js';
import type { ObjectHead } from '../storage/object-store.js';
import { redeemLink, signLinkedFile } from '../tenants/links/open.js';
import { chooseVersion, findPinned, openLinkSource, readPinned } from '../tenants/links/pinned-file.js';
import { errorResponse } from './errors.js';
import { encodeFileName, headersFor, sendFile } from './file-response.js';
import type { RouteContext } from './route.js';

/** Lambda streams no more than about this much at full speed. */
const DIRECT_BYTES = 4 * 1024 * 1024;

const PRIVATE_HEADERS = { 'Referrer-Policy': 'no-referrer', 'X-Robots-Tag': 'noindex', 'Cache-Control': 'no-store' };

/** One sentence for every cause, so that it tells nothing of the tenant, the file or the link. */
const DEAD =
  'This link does not work: it is incomplete, has expired or was ended, or its version of the file is no longer kept. ' +
  'Ask the sender for a new one.';

const BUSY = 'The file cannot be sent just now. Try again in a minute.';

/** Whoever opens a link is a person with a browser, and no caller of the API. */
export function linkErrorResponse(error: AfsError): Response {
  const { status, headers } = errorResponse(error);
  const plain = { ...Object.fromEntries(headers), 'content-type': 'text/plain; charset=utf-8', ...PRIVATE_HEADERS };
  const hasOwnWords = ['not_found', 'precondition_failed', 'too_large'].includes(error.code);
  return new Response(`${hasOwnWords ? error.message : BUSY}\n`, { status, headers: plain });
}

/** The name twice: in ASCII for curl and older clients, and whole. Marks that reorder text could disguise its ending. */
function formatDisposition(path: string): string {
  const name = baseName(path).replace(/\p{Bidi_Control}/gu, '_');
  const ascii = name
    .normalize('NFD')
    .replace(/\p{M}/gu, '')
    .replace(/[^\w .,()+=@-]/gu, '_');
  return `attachment; filename="${ascii}"; filename*=UTF-8''${encodeFileName(name)}`;
}

/** Answers a GET or HEAD of a link's URL. */
export async function linkResponse(
  token: string,
  { request, services, platform, signal }: Pick<RouteContext, 'request' | 'services' | 'platform' | 'signal'>,
): Promise<Response> {
  const parts = services.linkParts;
  const redeemed = await redeemLink(parts, token, { signal });
  if (!redeemed) throw new AfsError('not_found', DEAD);
  const { tenant, link } = redeemed;
  noteInRequestLog({ tenant: tenant.id, link: link.id, root: link.root, path: link.path });
  await services.rateLimits.admit({ tenant, subject: 'link' }, 'links');
  const source = await openLinkSource(parts, tenant, link.file.mount);
  const isWhole = request.method === 'GET' && !request.headers.has('range') && link.file.size <= DIRECT_BYTES;
  const head: (ObjectHead & { body?: Uint8Array }) | undefined =
    source && (await (isWhole ? readPinned : findPinned)(source, link.file, { signal }));
  if (!source || !head) throw new AfsError('not_found', DEAD);

  const disposition = formatDisposition(link.path);
  if (request.method === 'GET' && platform.maxAnswerBytes !== undefined && head.size > DIRECT_BYTES) {
    const location = await signLinkedFile(parts, redeemed, source, disposition);
    // A streamed answer with no body may hang at the gateway.
    if (location)
      return new Response('The file is sent from storage.\n', {
        status: 302,
        headers: { ...PRIVATE_HEADERS, location },
      });
  }
  const shown = headersFor({ ...head, versionId: undefined, attributes: undefined });
  const headers = { ...shown, ...PRIVATE_HEADERS, 'Content-Disposition': disposition };
  // Each piece is checked against the ETag, so a file with no version that changes now gives no other bytes.
  const file = { ...head, versionId: chooseVersion(link.file) };
  const response = await sendFile(
    { path: baseName(link.path), file, headers, store: source.store, body: head.body },
    { request, platform },
  ).catch(ignoring('conflict'));
  if (!response) throw new AfsError('not_found', DEAD);
  return response;
}
