import type { FileEntry } from '../../../../common/contract/files.js';

/**
 * Mastra tells that a file has changed by its time, which HTTP and S3 give only to the second. So a change that leaves
 * the time as it was last seen is dated a millisecond later.
 */
export class ChangeTimes {
  private readonly seen = new Map<string, { etag?: string; time: number }>();

  /** A directory has no time, and gives the epoch. */
  of({ path, etag, modifiedAt }: FileEntry): Date {
    if (modifiedAt === undefined) return new Date(0);
    const last = this.seen.get(path);
    const earliest = last ? last.time + Number(last.etag !== etag) : 0;
    const time = Math.max(Date.parse(modifiedAt), earliest);
    this.seen.set(path, { etag, time });
    return new Date(time);
  }
}
