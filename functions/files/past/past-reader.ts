import type { CallOptions } from '../../../common/deadline.js';
import { DAY_MS } from '../../core/clock.js';
import { getCreationTime } from '../../storage/creation-time.js';
import type { KeyVersions, VersionInfo } from '../../storage/object-store.js';
import { VERSION_CAP_DAYS } from '../../storage/retention.js';
import { hasTrail, markOf, parseTrail, wasCreated } from '../../storage/write-trail.js';
import { FileTracker } from '../moves/tracker.js';
import { NoteReader } from '../path-notes.js';
import { readClock, type Scope } from '../scope.js';
import { PURGE_NOTES, type PurgeNote, readPurgedSpans } from './purge-notes.js';

/** A version with content, or that there was no file, or that the versions which would tell are gone. */
export type PastState = VersionInfo | 'absent' | 'gone';

/**
 * Tells what keys held at a time, for one request. Versions are capped and purged, so the lack of one does not show
 * that there was no file. It is not asked about times before what is kept: `checkPastTime` refuses those.
 *
 * | What is stored                          | The state                                                        |
 * |-----------------------------------------|------------------------------------------------------------------|
 * | A purge note that covers the time       | `gone`, unless a version of that span is known to have lasted    |
 * | Else, a version at or before the time   | The newest of those, or `absent` if it is a delete marker        |
 * | Else, only later versions               | `absent` if the oldest shows that the file came later, or `gone` |
 */
export class PastReader {
  private readonly notes: NoteReader<PurgeNote>;

  /** A caller that has a tracker passes it, so that each head is read once. */
  constructor(
    private readonly scope: Scope,
    private readonly options: CallOptions,
    private readonly tracker = new FileTracker(scope, { signal: options.signal }),
  ) {
    this.notes = new NoteReader(scope, PURGE_NOTES, { signal: options.signal });
  }

  /**
   * Lists the purge notes under a directory. After that, a key with no note and a version of the time costs no request.
   */
  preload(directory: string): Promise<void> {
    return this.notes.preload(directory);
  }

  async readState(history: KeyVersions, time: number): Promise<PastState> {
    const { key, versions } = history;
    const purged = await readPurgedSpans(this.scope, key, this.options, this.notes);
    const covering = purged.filter(({ from, until }) => from <= time && time < until);
    const at = versions.findIndex(({ modifiedAt }) => modifiedAt.getTime() <= time);
    const version = versions[at];
    if (covering.length > 0) {
      if (!version || version.deleted || covering.some(({ from }) => version.modifiedAt.getTime() < from))
        return 'gone';
      return (await this.hasLastedUntil(key, version, versions[at - 1])) ? version : 'gone';
    }
    if (version) return version.deleted ? 'absent' : version;
    const isPurgedSince = purged.some(({ from }) => from > time);
    return (await this.cameAfter(history, time, isPurgedSince)) ? 'absent' : 'gone';
  }

  /** Whether nothing was purged from between a version and the next that is stored. Only a write's trail shows that. */
  private async hasLastedUntil(key: string, version: VersionInfo, next: VersionInfo | undefined): Promise<boolean> {
    if (!next || next.deleted) return !next;
    const [own, later] = await Promise.all(
      [version, next].map(({ versionId }) => this.tracker.readHead({ key, versionId })),
    );
    return Boolean(own && later && parseTrail(later)[1] === markOf(own));
  }

  /** Whether a key, all of whose versions are later than the time, is known to have had no file then. */
  private async cameAfter({ key, versions }: KeyVersions, time: number, isPurgedSince: boolean): Promise<boolean> {
    const mayBeCapped = versions.length > (this.scope.retention?.maxOldVersions ?? Number.POSITIVE_INFINITY);
    // A delete marker at the bottom once covered a file. And once the cap has had time to work, it may have removed a
    // whole earlier file of this name, of which the present one's first version tells nothing.
    const hasCapWorked = time < readClock(this.scope) - VERSION_CAP_DAYS * DAY_MS;
    if (mayBeCapped && (versions.at(-1)?.deleted || hasCapWorked)) return false;
    const oldest = versions.findLast(({ deleted }) => !deleted);
    if (!oldest) return true;
    const head = await this.tracker.readHead({ key, versionId: oldest.versionId });
    if (!head) return false;
    const createdAt = getCreationTime(head);
    if (hasTrail(head)) return wasCreated(head) || (createdAt ?? 0) > time;
    // Another program's write does not say what it replaced, and before versioning that was not kept.
    if (oldest.versionId === 'null' || mayBeCapped || isPurgedSince) return false;
    return createdAt === undefined || createdAt > time;
  }
}
