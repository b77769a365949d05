import { AfsError } from '../../common/errors.js';
import { createApp } from '../../functions/app.js';
import { readConfig } from '../../functions/config.js';
import { MemoryObjectStore } from '../../functions/storage/memory-store.js';
import {
  type CopySource,
  type DeleteResult,
  type Deletion,
  SourceChangedError,
} from '../../functions/storage/object-store.js';
import { isVersioned } from '../../functions/tenants/layout.js';
import { ADMIN_KEY, type Answer, Api } from '../support/api.js';
import { silentLogger } from '../support/logger.js';
import type { Dice } from './dice.js';
import type { Ledger, Request } from './ledger.js';
import { after } from './virtual-time.js';

/** How often each thing goes wrong in a round, as a share of storage calls or of requests. */
export interface Faults {
  /** A storage call takes up to two seconds to arrive, or its answer as long to return. */
  slowCall: number;
  /** A write to storage fails or gets no answer. It may have been applied. */
  lostWrite: number;
  /** An instance cannot reach storage for up to 20 seconds. */
  outage: number;
  /** An instance dies. Of its calls under way, some still land. */
  crash: number;
  /** The same, as a share of the writes to files and drafts, where a crash matters most. */
  crashAtWrite: number;
  /** The service's answer never reaches the client. */
  lostAnswer: number;
}

export const NO_FAULTS: Faults = { slowCall: 0, lostWrite: 0, outage: 0, crash: 0, crashAtWrite: 0, lostAnswer: 0 };

const config = readConfig({
  AFS_STORAGE: 'memory:',
  AFS_ADMIN_KEY: ADMIN_KEY,
  AFS_MODEL_API: 'chat',
  OPENAI_BASE_URL: 'http://127.0.0.1:9/v1',
  OPENAI_MODEL: 'simulated',
});

const METHODS = [
  'get',
  'head',
  'put',
  'delete',
  'deleteMany',
  'list',
  'listVersions',
  'versions',
  'oldVersions',
  'purge',
  'purgeAll',
];
const never = () => new Promise<never>(() => {});

/** Like a Lambda instance, it serves one request at a time. So the ledger knows whose each storage call is. */
interface Instance {
  name: string;
  api?: Api;
  request?: Request;
  isDead?: boolean;
  cutOffUntil: number;
  onDeath?(): void;
}

/** Instances of the whole service over one store that behaves as S3 does: equal bytes share an ETag. */
export class Cluster {
  faults = NO_FAULTS;
  readonly bucket = new MemoryObjectStore({ versioned: isVersioned, clock: () => Date.now() });
  private readonly idle: Instance[] = [];
  private started = 0;

  constructor(
    private readonly dice: Dice,
    private readonly ledger: Ledger,
  ) {}

  /** Gives no answer if the instance died, or if the answer was lost. */
  async send(request: Request, call: (api: Api) => Promise<Answer>): Promise<Answer | undefined> {
    const { dice, idle } = this;
    const [picked] = idle.splice(dice.between(0, idle.length - 1), 1);
    // An instance may die in a read that outlasts its answer.
    const instance = picked && !picked.isDead ? picked : await this.start();
    instance.request = request;
    this.ledger.trace(`${request.name} runs on ${instance.name}`);
    const death = new Promise<undefined>((resolve) => (instance.onDeath = () => resolve(undefined)));
    const answer = await Promise.race([call(instance.api), death]);
    if (instance.isDead) return undefined;
    idle.push(instance);
    return dice.chance(this.faults.lostAnswer) ? undefined : answer;
  }

  private async start(): Promise<Instance> {
    const instance: Instance = { name: `instance ${++this.started}`, cutOffUntil: 0 };
    const store = {
      // Each has a location of its own, since instances share no queue or cache.
      location: `${this.bucket.location}${this.started}/`,
      keepsPacks: false,
      isRemote: false,
      keepsVersions: async () => true,
      takeBackStrayDelete: async () => false,
      // Every other instance copies as the service does on AWS.
      findCopyAddress: this.started % 2 ? (key) => key : () => undefined,
      ...Object.fromEntries(METHODS.map((method) => [method, (...args) => this.call(instance, method, args)])),
    };
    const app = await createApp(config, { store, logger: silentLogger, clock: () => Date.now() });
    instance.api = new Api(async (path, init) =>
      app.http.request(path, init, { rawPath: path.split('?')[0], afterAnswer: () => {} }),
    );
    return instance;
  }

  private async call(instance: Instance, method: string, args): Promise<unknown> {
    const { dice, faults, ledger } = this;
    const { request } = instance;
    const key = args[0].prefix ?? args[0][0]?.key ?? args[0];
    const suffer = (what: string) => ledger.noteFault(request, `${instance.name} ${what} at ${method} ${key}`);
    if (instance.isDead) return never();
    const isWrite = ['put', 'delete', 'deleteMany'].includes(method);
    if (dice.chance(isWrite && /^(files|draft)\//.test(key) ? faults.crashAtWrite : faults.crash)) {
      suffer('dies');
      instance.isDead = true;
      request.operation.intent.draft?.merges.noteCrash(request);
      // The platform reports the death once the calls that are under way have arrived or been lost.
      after(dice.between(1, 2100)).then(instance.onDeath);
    }
    if (dice.chance(faults.outage)) instance.cutOffUntil = Date.now() + dice.between(50, 20_000);
    const isCutOff = Date.now() < instance.cutOffUntil;

    await this.travel();
    if (instance.isDead && dice.chance(0.5)) return never();
    if (isCutOff) {
      suffer('is cut off');
      throw new AfsError('unavailable', 'Storage did not answer.');
    }
    const isLost = isWrite && dice.chance(faults.lostWrite);
    const outcome = isLost && dice.chance(0.4) ? [] : await Promise.allSettled([this.apply(request, method, args)]);
    await this.travel();
    if (instance.isDead) return never();
    if (isLost) {
      suffer('gets no answer');
      throw new AfsError('outcome_unknown', 'Storage did not answer.');
    }
    if (outcome[0].status === 'rejected') throw outcome[0].reason;
    return outcome[0].value;
  }

  private travel(): Promise<void> {
    const { dice } = this;
    return after(dice.chance(this.faults.slowCall) ? dice.between(30, 2000) : dice.between(1, 15));
  }

  private async apply(request: Request, method: string, args): Promise<unknown> {
    if (method === 'deleteMany') return this.applyDeletes(request, args[0], args[1]);
    const [key, body, ...rest] = args;
    const isInDraft = ['put', 'delete', 'purge', 'purgeAll'].includes(method) && key.startsWith('draft/');
    const reached = !isInDraft ? [] : method === 'purgeAll' ? await this.listEverStored(key) : [key];
    const result = await (body?.source
      ? this.bucket.put(key, await this.readSource(body.source), rest[0], rest[1])
      : this.bucket[method](...args));
    if (['put', 'delete', 'purge'].includes(method) && key.startsWith('files/') && !/(\/|\.zip)$/.test(key)) {
      this.ledger.noteWrite(request, key, await this.bucket.get(key));
    }
    if (['purgeAll', 'delete'].includes(method))
      for (const draft of this.ledger.drafts) draft.noteRecordsRemoved(request, key);
    for (const stored of reached) {
      const object = await this.bucket.get(stored);
      const versionIds = (await this.bucket.versions(stored)).versions.map(({ versionId }) => versionId);
      for (const draft of this.ledger.drafts) draft.noteStored(request, stored, object, versionIds);
    }
    return result;
  }

  private async listEverStored(prefix: string): Promise<string[]> {
    return (await this.bucket.listVersions({ prefix })).keys.map(({ key }) => key);
  }

  /** Each key of a batch may fail by itself, before or after it is deleted. */
  private async applyDeletes(request: Request, deletions: Deletion[], options): Promise<DeleteResult[]> {
    const { dice, faults, ledger } = this;
    const results: DeleteResult[] = [];
    for (const { key, ifMatch } of deletions) {
      const apply = () => this.apply(request, 'delete', [key, { ...options, ifMatch }]).catch((error) => ({ error }));
      if (!dice.chance(faults.lostWrite)) results.push(await apply());
      else {
        if (dice.chance(0.5)) await apply();
        ledger.noteFault(request, `storage fails at deleteMany ${key}`);
        results.push({ error: new AfsError('unavailable', 'Storage failed.', { transient: true }) });
      }
    }
    return results;
  }

  private async readSource({ address, key, etag, versionId }: CopySource): Promise<Uint8Array> {
    const object = await this.bucket.get(address, { versionId });
    if (object?.etag !== etag) throw new SourceChangedError(key);
    return object.body;
  }
}
