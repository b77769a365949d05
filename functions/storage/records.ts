import type { CallOptions } from '../../common/deadline.js';
import { AfsError } from '../../common/errors.js';
import { tryParseJson } from '../../common/parse-json.js';
import { type Operation, swap, swapOut } from './compare-and-swap.js';
import type { Expiry, ObjectStore, StoredObject } from './object-store.js';
import type { Base } from './write-trail.js';

/** A record as some format stored it, without its `format` field. */
type Fields = Record<string, unknown>;

/** For each earlier format, the step that turns a record of that format into one of the next. */
export type Upgrades = Record<number, (record: Fields) => Fields>;

/**
 * One kind of stored JSON record. Each carries its `format`, and has a frozen sample in `test/fixtures/`.
 *
 * To change what a kind stores, raise its format by one and add the step from the format before to `upgrades`.
 * A record is upgraded in memory each time it is read, and is stored in the new format when it next changes.
 */
export class RecordKind<T extends object> {
  constructor(
    private readonly name: string,
    private readonly format: number,
    private readonly expiry?: Expiry,
    private readonly upgrades: Upgrades = {},
  ) {}

  encode(value: T): { body: Uint8Array; expiry?: Expiry } {
    return { body: Buffer.from(JSON.stringify({ format: this.format, ...value })), expiry: this.expiry };
  }

  decode(body: Uint8Array): T {
    const { format, ...stored }: Fields = Object(tryParseJson(new TextDecoder().decode(body)));
    if (typeof format !== 'number' || !Number.isInteger(format) || format < 1) {
      throw this.unreadable('is damaged. The operator must restore it.');
    }
    if (format > this.format) {
      throw this.unreadable(`has format ${format}, and this release reads ${this.format}. Upgrade the service.`);
    }
    let record = stored;
    for (let from = format; from < this.format; from++) {
      const upgrade = this.upgrades[from];
      if (!upgrade) throw this.unreadable(`has format ${format}, and this release has no upgrade from format ${from}.`);
      record = upgrade(record);
    }
    return record as T;
  }

  /** For what can be made again: it gives nothing for a record that cannot be read, or that `isValid` does not accept. */
  tryDecode(body: Uint8Array, isValid = (_: T) => true): T | undefined {
    try {
      const record = this.decode(body);
      return isValid(record) ? record : undefined;
    } catch {
      return undefined;
    }
  }

  async read(store: ObjectStore, key: string, { signal }: CallOptions = {}): Promise<T | null> {
    const object = await store.get(key, { signal });
    return object && this.decode(object.body);
  }

  /** Stores `value` unless the key is taken. Gives the record that was there already, or `undefined` if ours went in. */
  async create(store: ObjectStore, key: string, value: T, { signal }: CallOptions = {}): Promise<T | undefined> {
    let existing: T | undefined;
    await swap(store, key, { read: reader(store, key), assume: null, signal }, (current) => {
      existing = current ? this.decode(current.body) : undefined;
      return current ? undefined : this.encode(value);
    });
    return existing;
  }

  /** Stores `value` whatever is there. It is for a record of which any writer's version will do. */
  async overwrite(store: ObjectStore, key: string, value: T, { signal }: CallOptions = {}): Promise<void> {
    const { body, expiry } = this.encode(value);
    await store.put(key, body, { kind: 'overwrite' }, { expiry, signal });
  }

  /** Applies `change` atomically and gives the record as it then stands. `change` gives `undefined` to leave it. */
  async update(
    store: ObjectStore,
    key: string,
    change: (current: T | null) => T | undefined,
    { signal }: CallOptions = {},
  ): Promise<T | null> {
    let result: T | null = null;
    await swap(store, key, { read: reader(store, key), signal }, (object) => {
      const current = object && this.decode(object.body);
      const next = change(current);
      result = next ?? current;
      return next && this.encode(next);
    });
    return result;
  }

  /** False if there was no such record. */
  async delete(store: ObjectStore, key: string, { signal }: CallOptions = {}): Promise<boolean> {
    return (await swapOut(store, key, { read: (signal) => store.head(key, { signal }), signal })).applied;
  }

  private unreadable(problem: string): AfsError {
    return new AfsError('unavailable', `A stored ${this.name} record ${problem}`);
  }
}

function reader(store: ObjectStore, key: string): (signal: AbortSignal) => Promise<StoredObject | null> {
  return (signal) => store.get(key, { signal });
}

const anchors = new RecordKind<Base>('write anchor', 1, 'receipt');

/** An operation whose anchors are kept in a tenant's state. Runs that share `id` make each write once between them. */
export function storedOperation(state: ObjectStore, id: string): Operation {
  return {
    id,
    anchor: (writeId, base, options) => anchors.create(state, `receipts/writes/${writeId}.json`, base, options),
  };
}
