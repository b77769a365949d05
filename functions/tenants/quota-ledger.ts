import { counted } from '../../common/counted.js';
import type { CallOptions } from '../../common/deadline.js';
import { AfsError } from '../../common/errors.js';
import { formatBytes } from '../../common/limits.js';
import type { Clock } from '../core/clock.js';
import type { SizeChange, TakeOptions } from '../files/scope.js';
import { MAX_PAGE } from '../storage/object-store.js';
import { RecordKind } from '../storage/records.js';
import type { TenantStores } from './layout.js';
import { countStorage, type StorageCount } from './storage-count.js';

/*
 * A ledger holds the last count and the room taken since. Nothing is ever given back to it, so a crash or a failed
 * write cannot make it drift: it only overstates, and the files are counted again before a write is refused.
 *
 * An upload URL can fill its path whenever that is empty, so it reserves room there. A path counts as the larger of its
 * file and its reservation. A second URL for the path then takes no more room, and moving the file away does.
 * A path in a draft is another place than the real one.
 */
interface Ledger extends StorageCount {
  countedAt: number;
  /** The quota at that time. */
  limit: number;
  /** `taken` is all the room ever taken, and `counted` is the part of it that the last count of the files includes. */
  taken: number;
  counted: number;
  uploads: Reservation[];
}

type Place = Pick<SizeChange, 'key' | 'draft'>;

interface Reservation extends Place {
  size: number;
  until: number;
}

/**
 * In format 1, a reservation also had the bytes that it took, and ended with the first upload. Format 3 adds the count
 * of the drafts' files, and a reservation's draft.
 */
const ledgers = new RecordKind<Ledger>('storage ledger', 3, undefined, {
  1: (record) => record,
  2: (record) => ({ ...record, drafts: { files: 0, bytes: 0 } }),
});

const LEDGER_KEY = 'quota/ledger.json';
const MAX_RESERVATIONS = 1000;
/** An instance takes up to this much in advance, so that most small writes leave the ledger alone. */
const MAX_ADVANCE_BYTES = 1024 * 1024;
const HOUR_MS = 3_600_000;

const usedOf = ({ bytes, drafts, taken, counted }: Ledger): number => bytes + drafts.bytes + taken - counted;

const countFiles = ({ files, drafts }: Ledger): number => files + drafts.files;

const namePlace = ({ key, draft = '' }: Place): string => `${draft}/${key}`;

function largestByPlace(reservations: Reservation[]): Map<string, number> {
  const sizes = new Map<string, number>();
  for (const it of reservations) sizes.set(namePlace(it), Math.max(it.size, sizes.get(namePlace(it)) ?? 0));
  return sizes;
}

/** The room that the changes need. It is negative if they free some. */
export function measureGrowth(changes: SizeChange[], reservations: Reservation[] = []): number {
  const reserved = largestByPlace(reservations);
  return changes.reduce((sum, { before, after, ...place }) => {
    const least = reserved.get(namePlace(place)) ?? 0;
    return sum + Math.max(after, least) - Math.max(before, least);
  }, 0);
}

function addReservations(open: Reservation[], changes: SizeChange[], until: number): Reservation[] {
  const added = changes.map(({ key, draft, after }) => ({ key, draft, size: after, until }));
  const isCovered = (old: Reservation) =>
    old.until <= until && added.some((it) => namePlace(it) === namePlace(old) && it.size >= old.size);
  const all = [...open.filter((old) => !isCovered(old)), ...added];
  if (all.length <= MAX_RESERVATIONS) return all;
  throw new AfsError('quota_exceeded', `${MAX_RESERVATIONS} upload URLs are open. Wait for some to expire.`);
}

export class QuotaLedger {
  constructor(
    private readonly stores: TenantStores,
    private readonly limit: number,
    private readonly clock: Clock,
    /** The figures tell of files that a restricted caller may not see. */
    private readonly showsUsage: boolean,
  ) {}

  /** Gives the bytes that it took in advance, on top of those that the changes need. */
  async take(changes: SizeChange[], options: TakeOptions): Promise<number> {
    const first = await this.tryTake(changes, options);
    if (first.advance !== undefined) return first.advance;
    const { advance, ledger } = await this.tryTake(changes, options, await this.recount(first.ledger, options));
    if (advance !== undefined) return advance;
    throw this.refusal(changes, ledger);
  }

  async readRoom(options: CallOptions): Promise<number> {
    const ledger = await ledgers.read(this.stores.state, LEDGER_KEY, options);
    return Math.max(0, this.limit - (ledger ? usedOf(ledger) : 0));
  }

  /** Ends the reservations at a place. Their room shows as free at the next count. */
  async release(place: Place, options: CallOptions): Promise<void> {
    const change = (found: Ledger | null) => {
      const uploads = found?.uploads.filter((upload) => namePlace(upload) !== namePlace(place)) ?? [];
      return found && uploads.length < found.uploads.length ? { ...found, uploads } : undefined;
    };
    await ledgers.update(this.stores.state, LEDGER_KEY, change, options);
  }

  private async tryTake(
    changes: SizeChange[],
    { reserveUntil, signal }: TakeOptions,
    recounted?: (found: Ledger | null) => Ledger,
  ) {
    let advance: number | undefined;
    const change = (found: Ledger | null): Ledger | undefined => {
      const ledger = recounted ? recounted(found) : found;
      const open = this.openReservations(ledger);
      const bytes = Math.max(0, measureGrowth(changes, open));
      advance = bytes === 0 && reserveUntil === undefined ? 0 : undefined;
      if (advance === 0 || !ledger || (!recounted && this.isStale(ledger))) return undefined;
      const spare = this.limit - usedOf(ledger) - bytes;
      if (spare < 0 && bytes > 0) return ledger === found ? undefined : ledger;
      const uploads = reserveUntil === undefined ? open : addReservations(open, changes, reserveUntil);
      advance = Math.min(MAX_ADVANCE_BYTES, Math.floor(Math.max(0, spare) / 100));
      return { ...ledger, uploads, taken: ledger.taken + bytes + advance };
    };
    const ledger = await ledgers.update(this.stores.state, LEDGER_KEY, change, { signal });
    return { ledger, advance };
  }

  private openReservations(ledger: Ledger | null): Reservation[] {
    return ledger?.uploads.filter(({ until }) => until > this.clock()) ?? [];
  }

  /** A count grows stale because other tools write to the bucket too. */
  private isStale(ledger: Ledger): boolean {
    const age = this.clock() - ledger.countedAt;
    return ledger.limit !== this.limit || age > Math.max(HOUR_MS, countFiles(ledger) * 1000);
  }

  /** Gives a function that enters a new count in the ledger as it then stands. */
  private async recount(before: Ledger | null, options: CallOptions): Promise<(found: Ledger | null) => Ledger> {
    const countedAt = this.clock();
    // A full tenant with many files must not be listed for each write that is refused.
    const rests = before && countFiles(before) > MAX_PAGE && countedAt - before.countedAt < countFiles(before);
    if (rests && !this.isStale(before)) return (found) => found ?? before;
    const unfilled = largestByPlace(this.openReservations(before));
    const count = await countStorage(this.stores, options, (file) => {
      const reserved = unfilled.get(namePlace(file));
      if (reserved !== undefined) unfilled.set(namePlace(file), Math.max(0, reserved - file.size));
    });
    const counted = (before?.taken ?? 0) - [...unfilled.values()].reduce((sum, size) => sum + size, 0);
    const { limit } = this;
    return (found) => ({
      ...count,
      countedAt,
      limit,
      taken: found?.taken ?? 0,
      counted,
      uploads: found?.uploads ?? [],
    });
  }

  private refusal(changes: SizeChange[], ledger: Ledger | null): AfsError {
    const open = this.openReservations(ledger);
    const cause = this.showsUsage
      ? `This needs ${formatBytes(measureGrowth(changes, open))} more, and ${formatBytes(ledger ? usedOf(ledger) : 0)} ` +
        `of the storage quota of ${formatBytes(this.limit)} is in use.`
      : 'The storage quota has no room for this.';
    const seconds = Math.ceil((Math.max(...open.map(({ until }) => until)) - this.clock()) / 1000);
    const wait = this.showsUsage ? `, and the last expires in ${counted(seconds, 'second')}` : ' until it expires';
    const uploads =
      open.length > 0 ? ` An upload URL keeps room at its path, also once the file has left it${wait}.` : '';
    const held = ledger?.drafts.bytes ?? 0;
    const share = this.showsUsage ? formatBytes(held) : 'some';
    const drafts = held > 0 ? ` Drafts hold ${share} of the room, until they are merged or discarded.` : '';
    const inDraft = changes.some(({ draft }) => draft) ? ' Deleting a real file in a draft frees nothing.' : '';
    const notes = drafts + inDraft + uploads;
    const message = `${cause}${notes} Delete files, or ask the operator to raise storageQuotaBytes.`;
    return new AfsError('quota_exceeded', message, {
      forModel: ({ name }) => `The storage is full, so ${name} wrote nothing.${notes} Ask the user which files can go.`,
    });
  }
}
