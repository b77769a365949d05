// Reads scans page by page, in turns. What one turn leaves goes to the back of the queue, behind other tenants' scans.
import pLimit from 'p-limit';
import { z } from 'zod';
import { isAfsError } from '../../common/errors.js';
import { type FileKind, isImageKind, isMailKind, kindByName } from '../../common/file-kinds.js';
import { tryParseJson } from '../../common/parse-json.js';
import { describeError, requestLog } from '../core/log.js';
import { runAsOwner } from '../core/threads/owner.js';
import { withTimeLimit } from '../core/time-limit.js';
import { hasScans } from '../documents/marks.js';
import type { Source } from '../files/layer.js';
import { isLimitReached } from '../files/scans/daily-pages.js';
import { type FilledText, fillScans } from '../files/scans/fill-scans.js';
import { toScannedFile } from '../files/scans/scanned-file.js';
import { loadFile } from '../files/views/load.js';
import { indexAhead } from '../search/index-ahead.js';
import { isTenantId } from '../tenants/layout.js';
import type { ScanRequest } from '../tenants/scans.js';
import type { Tenant } from '../tenants/tenants.js';
import { openTenantScope, type WorkerHost } from './worker-host.js';

export const SCAN_TIMES = {
  /** A turn begins pages for this long. */
  turnMs: 30_000,
  /** With its last page and its indexing, it must end within the function's two minutes. */
  mostMs: 105_000,
};

/** Scans take one tenant's share of the threads, apart from indexing, under a name that no tenant can have. */
const OWNER = '(scans)';

const message = z.object({
  scans: z.object({
    tenant: z.string().refine(isTenantId),
    kind: z.enum(['files', 'draft']),
    keys: z.array(z.string()),
  }),
});

/** It gives nothing for any other message. */
export const parseScanRequest = (body: string): ScanRequest | undefined =>
  message.safeParse(tryParseJson(body)).data?.scans;

const mayHaveScans = (kind?: FileKind): boolean => kind === 'pdf' || isImageKind(kind) || isMailKind(kind);

export const isNamedLikeScan = (path: string): boolean => mayHaveScans(kindByName(path));

export class ScanWorker {
  /** Each turn holds a whole file in memory. */
  private readonly oneAtATime = pLimit(1);

  constructor(
    private readonly host: WorkerHost,
    private readonly times = SCAN_TIMES,
  ) {}

  /** Takes one turn. It throws if what is left cannot be put on the queue. */
  async read(tenant: Tenant, request: ScanRequest, signal?: AbortSignal): Promise<void> {
    const { logger, scans } = this.host;
    const takeTurn = () => this.takeTurn(tenant, request, withTimeLimit(signal, this.times.mostMs));
    const left = await requestLog.run({ logger, fields: { tenant: tenant.id } }, () =>
      runAsOwner(OWNER, () => this.oneAtATime(takeTurn)),
    );
    if (!signal?.aborted) await scans.send({ ...request, keys: left });
  }

  /** Gives the keys that are left. Once the day's pages are used up there are none: a later search asks again. */
  private async takeTurn(tenant: Tenant, { kind, keys }: ScanRequest, signal: AbortSignal): Promise<string[]> {
    const { clock, logger } = this.host;
    const [began, lastBegin] = [clock(), Date.now() + this.times.turnMs];
    const scope = await openTenantScope(this.host, tenant);
    const { ocr } = scope;
    if (!ocr || signal.aborted || (await isLimitReached(ocr, { signal }))) return [];
    const source: Source = kind === 'draft' && scope.drafts ? { store: scope.drafts, ocr } : scope;
    const finished: string[] = [];
    let left: string[] = [];
    for (const [at, key] of keys.entries()) {
      const outcome = await this.readFile(source, key, lastBegin - Date.now(), signal).catch((error) => {
        if (!signal.aborted && !isAfsError(error, 'too_large'))
          logger.error('scan not read', { tenant: tenant.id, error: describeError(error) });
        return undefined;
      });
      if (outcome?.unreadPages === 0) finished.push(key);
      if (outcome?.stoppedBy === 'limit') break;
      // Each turn gets past a page or a file, so the turns come to an end.
      const isCutShort = outcome?.stoppedBy === 'time';
      if (!isCutShort && !signal.aborted && Date.now() < lastBegin) continue;
      left = [...keys.slice(at + 1), ...(isCutShort ? [key] : [])];
      break;
    }
    if (kind === 'files' && finished.length > 0 && !signal.aborted) {
      await indexAhead(scope, finished, signal).catch((error) =>
        logger.error('indexing failed', { tenant: tenant.id, error: describeError(error) }),
      );
    }
    logger.info('scans read', { tenant: tenant.id, files: finished.length, left: left.length, ms: clock() - began });
    return left;
  }

  /** It gives nothing for a file that has no scans, or has gone. */
  private async readFile(
    source: Source,
    key: string,
    beginMs: number,
    signal: AbortSignal,
  ): Promise<FilledText | undefined> {
    const chooseView = (kind: FileKind) => (mayHaveScans(kind) ? 'text' : undefined);
    const { conversion } = (await loadFile(source, key, { chooseView, signal })) ?? {};
    if (!conversion || !hasScans(conversion.text)) return undefined;
    const effort = { beginMs, endMs: this.times.mostMs, isInBackground: true };
    const view = new TextDecoder().decode(conversion.text);
    return fillScans(toScannedFile(source, key), view, { signal }, effort);
  }
}
