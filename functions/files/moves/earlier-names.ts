import pMap from 'p-map';
import type { CallOptions } from '../../../common/deadline.js';
import { ignoring } from '../../../common/errors.js';
import { remember } from '../../core/remember.js';
import { getFileId, getOrigin, hasArrivedSince, isTransferred, withId } from '../lineage.js';
import type { Scope } from '../scope.js';
import type { SeenMove } from './move-log.js';
import { type Arrival, type FindRecordedWrite, lastVersion, readStretches, type Stretch } from './stretches.js';
import { FileTracker } from './tracker.js';

/** All that is kept of some files' past, under all their names. */
export interface Life {
  /** For one file, the newest comes first. */
  stretches: Set<Stretch>;
  /** Those that ended in a move on the way to where the search began. */
  movedOn: Set<Stretch>;
  /** Each name, even one with no versions left, and how many moves back it lies. */
  names: Map<string, number>;
  /** The version that some move copied is gone. */
  hasGap: boolean;
}

/** Where the search goes on: at a name, with the stretch that left it if that is kept, and the move that it left by. */
interface Lead {
  key: string;
  start?: Stretch;
  move?: Arrival;
  depth: number;
}

/** Goes back through the names that files have had, for one request. It never leaves what the caller may read. */
export class EarlierNames {
  readonly tracker: FileTracker;
  private readonly stretches = new Map<string, Promise<Stretch[]>>();

  /** With `since`, what it tells of earlier times is incomplete. */
  constructor(
    scope: Scope,
    options: CallOptions,
    private readonly findRecorded?: FindRecordedWrite,
    since?: Date,
  ) {
    this.tracker = new FileTracker(scope, options, { since });
  }

  /** Oldest first. */
  listStretches(key: string): Promise<Stretch[]> {
    return remember(this.stretches, key, () => readStretches(this.tracker, key, this.findRecorded));
  }

  /** The life of the file that has this name or, if none has, of the last one that had it. */
  async traceName(key: string): Promise<Life> {
    return this.trace((await this.listStretches(key)).slice(-1));
  }

  /** The lives that led to these stretches. */
  async trace(ends: Stretch[]): Promise<Life> {
    const life: Life = { stretches: new Set(), movedOn: new Set(), names: new Map(), hasGap: false };
    const passed = new Set<string>();
    const visit = async (lead: Lead): Promise<void> => {
      const goBack = async (move: Arrival | undefined) => {
        const name = `${move?.toVersion} ${lead.key}`;
        if (!move || passed.has(name)) return;
        passed.add(name);
        const source = await this.findSource(lead.key, move);
        if (source?.start) life.movedOn.add(source.start);
        else life.hasGap ||= source !== undefined;
        if (source) await visit({ ...source, move, depth: lead.depth + 1 });
      };
      life.names.set(lead.key, Math.max(lead.depth, life.names.get(lead.key) ?? 0));
      const own = await this.pickOwn(lead);
      for (const stretch of own) {
        life.stretches.add(stretch);
        await goBack(stretch.arrival);
      }
      for (const move of await this.listLostArrivals(lead, own)) await goBack(move);
    };
    await pMap(ends, (start) => visit({ key: start.key, start, depth: 0 }), { concurrency: 16 });
    return life;
  }

  /** The move that took a stretch's file away from its name, if one did and left a note. */
  findDeparture(stretch: Stretch): Promise<SeenMove | undefined> {
    return this.tracker.findMoveOf({ key: stretch.key, versionId: lastVersion(stretch).versionId }, stretch.next);
  }

  /** Where a move to `key` came from. It gives nothing if the source never left, or the caller may not read it. */
  async findSource(key: string, move: Arrival): Promise<Pick<Lead, 'key' | 'start'> | undefined> {
    const { from, fromVersion, toVersion, file } = move;
    // A shared directory may have covered the name since.
    const stretches = from === undefined ? undefined : await this.listStretches(from).catch(ignoring('forbidden'));
    if (from === undefined || !stretches) return undefined;
    const start = stretches.find(({ versions }) => versions.some(({ versionId }) => versionId === fromVersion));
    if (!start) {
      // The version is gone. If the same file's later writes are the oldest that are left, the move came to nothing.
      const [oldest] = stretches;
      const isSame = oldest && file !== undefined && getFileId(oldest.first) === file && !isTransferred(oldest.first);
      return isSame && !isBefore(oldest, move) ? undefined : { key: from };
    }
    if (lastVersion(start).versionId !== fromVersion || !start.next) return undefined;
    if (move.at === undefined) return { key: from, start };
    const departure = await this.findDeparture(start);
    return departure?.to === key && departure.toVersion === toVersion ? { key: from, start } : undefined;
  }

  /** The file's stretches at a name, up to the one that left, newest first. */
  private async pickOwn({ key, start, move }: Lead): Promise<Stretch[]> {
    const all = await this.listStretches(key);
    const older = start ? all.slice(0, all.indexOf(start) + 1) : all.filter((it) => it.next && isBefore(it, move));
    const origins = new Set([getOrigin(withId(move?.file))]);
    const linked = new Set([start]);
    return older.toReversed().filter((stretch) => {
      if (!linked.has(stretch) && !(stretch.origin !== undefined && origins.has(stretch.origin))) return false;
      origins.add(stretch.origin);
      linked.add(stretch.resumes);
      return true;
    });
  }

  /** The file's moves to a name whose copies have been capped or purged since, newest first. */
  private async listLostArrivals({ key, move: leaving }: Lead, own: Stretch[]): Promise<SeenMove[]> {
    const kept = new Set((await this.tracker.listVersions(key)).map(({ versionId }) => versionId));
    const lost = (await this.tracker.moves.listArriving(key)).filter(
      ({ toVersion, at }) => !kept.has(toVersion) && at <= (leaving?.at ?? at),
    );
    const origins = new Set([getOrigin(withId(leaving?.file)), ...own.map(({ origin }) => origin)]);
    const [oldest] = await this.listStretches(key);
    // Another program's file gets its id in the move, so its note names none.
    const lacksStart = oldest && own.includes(oldest) && hasOnlyInheritedArrival(oldest.first);
    const isOwn = (move: SeenMove) =>
      move.file === undefined
        ? move.toVersion === leaving?.fromVersion || (lacksStart && move === lost.at(-1))
        : origins.has(getOrigin(withId(move.file)));
    return lost.filter(isOwn).reverse();
  }
}

const isBefore = (stretch: Stretch, move: Arrival | undefined): boolean =>
  lastVersion(stretch).modifiedAt.getTime() <= (move?.at ?? 0);

/** Whether this is a plain write to a file that a copy, move or restore had brought. */
const hasOnlyInheritedArrival = (head: Stretch['first']): boolean =>
  hasArrivedSince(head, undefined) && !isTransferred(head);
