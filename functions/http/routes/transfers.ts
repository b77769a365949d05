import { writeAnswer } from '../../../common/contract/files.js';
import { downloadAnswer, downloadRequest, uploadAnswer, uploadRequest } from '../../../common/contract/transfers.js';
import { AfsError } from '../../../common/errors.js';
import { normalizePath } from '../../../common/paths.js';
import { quote } from '../../../common/quote.js';
import { Policy } from '../../../common/rules/policy.js';
import { noteInRequestLog } from '../../core/log.js';
import type { Caller } from '../../tenants/caller.js';
import type { Terms } from '../../tenants/transfers.js';
import { explainIfAsked, fileResponse, noSuchVersion, parseOverwrite } from '../file-response.js';
import { readChangeSet } from '../idempotency.js';
import { readNamedDraft } from '../request-draft.js';
import { EXPLAIN_HEADER, iso, route, WRITE_HEADERS } from '../route.js';

function buildTerms(
  { tenant, subject, keyId, clock }: Caller,
  request: Request,
  seconds: number,
): Terms & { until: number } {
  return {
    tenant,
    subject,
    keyId,
    seconds,
    ticketUrl: new URL('transfers/', request.url).href,
    until: clock() + seconds * 1000,
  };
}

function loggedPath(input: string): string {
  const path = normalizePath(input);
  noteInRequestLog({ path });
  return path;
}

/** A ticket carries its own draft, so a request that names another one is mistaken about what it does. */
function admitTicket(request: Request, tenant: string, { key: path, draft }: { key: string; draft?: string }): void {
  noteInRequestLog({ tenant, path, draft });
  const named = readNamedDraft(request);
  if (named === undefined || named === draft) return;
  throw new AfsError('forbidden', `This URL was not made in the draft ${quote(named, 160)}. Ask for a new one there.`);
}

/** The signature in the ticket is the credential. */
const ticketed = { path: '/v1/transfers/{ticket}', access: 'public' } as const;

export const routes = [
  route({
    method: 'POST',
    path: '/v1/uploads',
    access: 'tenant',
    honoursDraft: true,
    name: 'createUpload',
    summary: 'Get a URL that takes one file of up to 5 GiB',
    headers: { 'X-Change-Set': WRITE_HEADERS['X-Change-Set'] },
    body: uploadRequest,
    answer: uploadAnswer,
    handle: async ({ services, caller, request, body, signal }) => {
      const path = loggedPath(body.path);
      const terms = buildTerms(caller, request, body.expiresIn);
      const plan = await caller.files.planUpload(body.path, body.size, {
        ...parseOverwrite(body),
        executable: body.executable,
        changeSet: readChangeSet(request),
        until: terms.until,
        signal,
      });
      const signed = await services.transfers.uploadUrl({ ...plan, root: caller.root, draft: caller.draft }, terms);
      return { path, method: 'PUT' as const, ...signed, expiresAt: iso(terms.until) };
    },
  }),
  route({
    method: 'POST',
    path: '/v1/downloads',
    access: 'tenant',
    honoursDraft: true,
    name: 'createDownload',
    summary: 'Get a URL that gives one version of a file, whatever its size',
    headers: EXPLAIN_HEADER,
    body: downloadRequest,
    answer: downloadAnswer,
    handle: async ({ services, caller, request, body, signal }) => {
      const path = loggedPath(body.path);
      const file = await caller.files.stat(body.path, { versionId: body.version, signal });
      if (!file && body.version) throw noSuchVersion(path);
      const stored = file && (await caller.files.locate(file.key, file.versionId));
      if (!stored) throw await explainIfAsked(caller.files, request).missing(path, { signal });
      const terms = buildTerms(caller, request, body.expiresIn);
      const url = await services.transfers.downloadUrl(
        { key: file.key, versionId: file.versionId, root: caller.root, draft: caller.draft },
        stored,
        terms,
      );
      return { path, url, size: file.size, etag: file.etag, expiresAt: iso(terms.until) };
    },
  }),
  route({
    ...ticketed,
    method: 'PUT',
    name: 'receiveUpload',
    summary: "Take an upload's bytes, where storage is a folder or memory. Use the URL as it was given",
    answer: writeAnswer,
    handle: async ({ services: { transfers }, params, request }) => {
      const { plan, ...grant } = await transfers.redeem('put', params.ticket);
      admitTicket(request, grant.tenant.id, plan);
      const written = await transfers.receive(grant, plan, request.body ?? []);
      const answer = { path: normalizePath(plan.key), ...written, created: plan.mode.kind === 'create' };
      return Response.json(answer, { headers: { ETag: `"${written.etag}"` } });
    },
  }),
  route({
    ...ticketed,
    method: 'GET',
    name: 'sendDownload',
    summary: "Give a download's bytes, where storage is a folder or memory. Use the URL as it was given",
    answer: '*/*',
    handle: async ({ services, params, request, signal, platform }) => {
      const { tenant, plan } = await services.transfers.redeem('get', params.ticket);
      admitTicket(request, tenant.id, plan);
      const { root, draft } = plan;
      const { files } = await services.callerFor({ tenant, subject: 'ticket', policy: Policy.OPEN, root, draft });
      // The version is the ticket's, whatever the query says.
      const pinned = new URL(`?${new URLSearchParams({ version: plan.versionId ?? '' })}`, request.url);
      return fileResponse(files, plan.key, { request: new Request(pinned, request), signal, platform });
    },
  }),
];
