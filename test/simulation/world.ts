import { ADMIN_KEY, type Answer, Api } from '../support/api.js';
import { Cluster } from './cluster.js';
import { Dice } from './dice.js';
import { DraftLedger } from './draft-ledger.js';
import { Family, type Intent, Ledger, LINE, type Operation, type Request } from './ledger.js';
import { after } from './virtual-time.js';

export interface User {
  name: string;
  key: string;
  /** Names the files that the user works on, and begins each of their lines. */
  zone: string;
  /** The storage key of the user's top directory, and of the directory that they work in. */
  top: string;
  home: string;
  families: Family[];
  sessions: string[];
  /** Users choose the same idempotency keys and ids, which must never join their requests. */
  keysUsed: number;
  /** The draft that all the user's requests are in. */
  draft?: DraftLedger;
}

/** The id by which a user knows a draft. */
export const showDraftId = ({ name }: User, { id, root, tag }: DraftLedger): string =>
  name === 'owner' && root ? `${id}@${tag}` : id;

export const SECRET = /\b[a-z]+-secret-\d+\b/g;

/** All that one round has: its service, its users, and the ledger that watches them. */
export class World {
  readonly dice: Dice;
  readonly ledger = new Ledger();
  readonly cluster: Cluster;
  readonly users: Record<string, User> = {};
  /** Ann and the tenant's key, in each draft that they can enter. */
  readonly drafters: User[] = [];
  private count = 0;

  constructor(seed: number) {
    this.dice = new Dice(seed);
    this.cluster = new Cluster(this.dice, this.ledger);
  }

  /**
   * Ann and Bob each have a root. The tenant's own key works in Ann's files, so that the two meet under different paths.
   * Cy has another tenant. Dee and Eve have tokens with no root, so they share files but not sessions.
   */
  async addUsers(): Promise<void> {
    const post = async (key: string, path: string, body: object) =>
      (
        await this.cluster.send(this.request(this.begin('set-up', { kind: 'read' })), (api) =>
          api.as(key).post(path, body),
        )
      ).json;
    const add = (name: string, key: string, zone: string, top: string, home = top) => {
      this.users[name] = { name, key, zone, top, home, families: [], sessions: [], keysUsed: 0 };
    };
    const tenantKey = async (id: string) => {
      await post(ADMIN_KEY, '/v1/tenants', { id });
      return (await post(ADMIN_KEY, `/v1/tenants/${id}/keys`, {})).key;
    };
    const [first, second] = [await tenantKey('t'), await tenantKey('u')];
    add('owner', first, 'ann', 'files/t/', 'files/t/users/ann/');
    add('cy', second, 'cy', 'files/u/');
    for (const name of ['ann', 'bob']) {
      const { key } = await post(ADMIN_KEY, '/v1/tenants/t/keys', { root: `users/${name}` });
      add(name, key, name, `files/t/users/${name}/`);
    }
    for (const subject of ['dee', 'eve']) {
      const { token } = await post(second, '/v1/tokens', { subject, expiresIn: 86_400 });
      add(subject, token, 'cy', 'files/u/');
    }
  }

  /** Ann has two drafts, which the tenant's key can enter too. The tenant's own has the id of one of them. */
  addDrafts(): void {
    const { ledger, users } = this;
    for (const [id, root] of [['one', 'users/ann'], ['two', 'users/ann'], ['one']]) {
      const draft = new DraftLedger(ledger, id, root);
      ledger.drafts.push(draft);
      for (const user of root ? [users.ann, users.owner] : [users.owner])
        this.drafters.push({ ...user, draft, families: [], sessions: [] });
    }
  }

  newLine = ({ zone }: User): string => `${zone}-line-${++this.count}`;

  newSecret = (name: string): string => `${name}-secret-${++this.count}`;

  /** Puts a ZIP straight into the bucket, and gives its key. The ledger follows only the files that come out of it. */
  storeZip({ home }: User, zip: Uint8Array): string {
    const key = `${home}${++this.count}.zip`;
    void this.cluster.bucket.put(key, zip, { kind: 'create' });
    return key;
  }

  begin(description: string, intent: Intent, family = new Family()): Operation {
    const name = `#${++this.count}`;
    this.ledger.trace(`${name} is ${description}`);
    const operation = { name, intent, family, startedAt: this.ledger.now, writes: [], requests: 0 };
    intent.merge?.operations.push(operation);
    return operation;
  }

  request(operation: Operation): Request {
    operation.requests++;
    return { name: operation.name, operation, startedAt: this.ledger.now };
  }

  /** Sends one request, and checks what holds for every answer. */
  async send(user: User, request: Request, call: (api: Api) => Promise<Answer>): Promise<Answer | undefined> {
    const { ledger } = this;
    const { draft } = user;
    request.operation.draft = draft;
    const header = draft && { 'x-draft': showDraftId(user, draft) };
    const answer = await this.cluster.send(request, ({ send }) =>
      call(new Api((path, init) => send(path, { ...init, headers: { ...init.headers, ...header } }), user.key)),
    );
    request.endedAt = ledger.now;
    ledger.trace(`${request.name} gets ${answer ? `${answer.status} ${answer.text.slice(0, 300)}` : 'no answer'}`);
    if (!answer || answer.code === 'outcome_unknown') request.operation.hadFault = true;
    if (!answer) return undefined;
    request.operation.endedAt = ledger.now;
    ledger.check(answer.status !== 500, `crashed: ${request.name} met an unexpected error`);
    this.checkPrivacy(user, answer.text, `the answer to ${request.name}`, request.operation.intent.draft);
    return answer;
  }

  /** Sends a request again, as the clients do under an idempotency key, until its answer is final. */
  async sendUntilAnswered(user: User, operation: Operation, call: (api: Api) => Promise<Answer>) {
    for (let tries = 0; tries < 12; tries++) {
      const request = this.request(operation);
      const answer = await this.send(user, request, call);
      if (answer && answer.status !== 503) return { request, answer };
      operation.hadFault = true;
      await this.pause();
    }
    return undefined;
  }

  /** Most waits are short. Some leave time for others to do a good deal. */
  pause(): Promise<void> {
    const longest = this.dice.weighted([
      [6, 200],
      [3, 40_000],
      [1, 400_000],
    ]);
    return after(this.dice.between(0, longest));
  }

  checkPrivacy(user: User, json: string, where: string, reviewed?: DraftLedger): void {
    const text = json.replaceAll(/\\[nt]/g, ' ');
    const closed = this.ledger.drafts.filter((draft) => draft !== user.draft && draft !== reviewed);
    const isUnmerged = (line: string) => closed.some(({ unmerged }) => unmerged.has(line));
    const foreign = [
      ...(text.match(LINE) ?? []).filter((line) => !line.startsWith(`${user.zone}-`) || isUnmerged(line)),
      ...(text.match(SECRET) ?? []).filter((secret) => !secret.startsWith(`${user.name}-`)),
    ];
    this.ledger.check(foreign.length === 0, `leaked: ${where} shows ${foreign[0]} to ${user.name}`);
  }

  countEnding(kind: string, ending: string): void {
    this.ledger.count(`${kind} ${ending}`);
  }
}
