import { randomUUID } from 'node:crypto';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Policy } from '../../common/rules/policy.js';
import type { Embedder } from '../../functions/core/embedder.js';
import { Files } from '../../functions/file-api/files.js';
import type { Scope } from '../../functions/files/scope.js';
import { resolveDraft } from '../../functions/layers/draft/resolve.js';
import type { Mount } from '../../functions/layers/mount.js';
import { stackLayers } from '../../functions/layers/stack.js';
import { retrieve, search } from '../../functions/search/search.js';
import { delegateTo } from '../../functions/storage/guarded-store.js';
import { MemoryObjectStore } from '../../functions/storage/memory-store.js';
import type { ObjectStore } from '../../functions/storage/object-store.js';
import { tenantStores } from '../../functions/tenants/layout.js';
import { vectorOf } from '../recall/fixture.js';
import { TINY } from '../search/fixture.js';
import { backends } from '../support/backends.js';
import { SEED } from '../support/random.js';

const ROOT = 'home';
const embedder: Embedder = { model: 'topics', embed: async (texts) => texts.map(vectorOf) };

const path = fc
  .tuple(
    fc.constantFrom('', 'a-b/', `${ROOT}/`, `${ROOT}/a/`, `${ROOT}/a/b/`, `${ROOT}/=/`, `${ROOT}/z/`),
    fc.nat(3),
    fc.constantFrom('.md', '.py'),
  )
  .map((parts) => parts.join(''));

const content = fc.oneof(
  {
    weight: 6,
    arbitrary: fc
      .array(fc.constantFrom('peanut ', 'car ', 'log ', 'rain ', '\n', '\n\n'), { maxLength: 8 })
      .map((words) => Buffer.from(words.join(''))),
  },
  // One is binary, one needs a fallback encoding, and one has the size of a delete marker.
  fc.constantFrom(Buffer.from([1, 0, 0, 2]), Buffer.from('car \xd6\xd0', 'latin1'), Buffer.from('car '.padEnd(251))),
);

const changes = (most: number) =>
  fc.record({
    writes: fc.dictionary(path, content, { maxKeys: most, size: 'max' }),
    deletes: fc.array(fc.nat(), { maxLength: most / 3 }),
  });

const question = fc.record({
  draft: fc.nat(1),
  root: fc.constantFrom(undefined, ROOT),
  isMounted: fc.boolean(),
  hasVectors: fc.boolean(),
  deny: fc.constantFrom([], [], ['**/a/**', '**/3.*']),
  word: fc.constantFrom('car', 'peanut', 'diet'),
  directory: fc.oneof({ weight: 4, arbitrary: fc.constantFrom('', '', '', 'a', 'a-b', ROOT, `${ROOT}/a`) }, path),
  glob: fc.constantFrom(undefined, undefined, '*.py', 'a/**'),
  limit: fc.constantFrom(undefined, 1, 3),
  options: fc.record({
    exclude: fc.constantFrom(undefined, undefined, 'b', '0.*'),
    output: fc.constantFrom(undefined, 'count' as const),
    recursive: fc.constantFrom(true, true, true, false),
  }),
});

const step = fc.record({
  real: changes(18),
  drafts: fc.tuple(changes(9), changes(3)),
  discards: fc.constantFrom(false, false, true),
  questions: fc.array(question, { minLength: 4, maxLength: 4 }),
});

type ValueOf<T> = T extends fc.Arbitrary<infer Value> ? Value : never;
/** `null` stands for a file that was deleted. */
type Tree = Map<string, Buffer | null>;

function openTenant(store: ObjectStore, keepsPacks = false): Scope {
  const { files, draft, ...others } = tenantStores({ ...delegateTo(store), keepsPacks }, randomUUID());
  return { store: files, drafts: draft, ...others, policy: Policy.OPEN };
}

/** Makes the changes, and notes them in `tree`. The deletes pick from what shows, with `below`. */
async function change(scope: Scope, tree: Tree, below: Tree, { writes, deletes }: ValueOf<ReturnType<typeof changes>>) {
  const files = new Files(scope);
  for (const [key, body] of Object.entries(writes)) await files.write(key, body).then(() => tree.set(key, body));
  for (const pick of deletes) {
    const shown = [...new Map([...below, ...tree])].filter(([, body]) => body);
    const [key] = shown[pick % shown.length] ?? [];
    if (key) await files.delete(key).then(() => tree.set(key, null));
  }
}

async function openMount(): Promise<Mount> {
  const store = new MemoryObjectStore();
  await store.put('shared.md', Buffer.from('A shared car.'), { kind: 'create' });
  return { path: 'a/b', address: { directory: '' }, open: async () => ({ store }) };
}

async function ask(scope: Scope, { word, directory, glob, limit, options }: ValueOf<typeof question>) {
  return {
    grep: await search(scope, { pattern: word, directory, glob, limit, ...options }, TINY),
    recall: await retrieve(scope, { query: word, directory, glob, limit }, TINY),
  };
}

test.each(backends)(
  'on $name, grep and recall in a draft answer as they do for a tenant with the same tree',
  async ({ name, open }) => {
    const [store, mount] = await Promise.all([open(), openMount()]);
    const check = async (steps: ValueOf<typeof step>[], keepsPacks: boolean) => {
      const tenant = openTenant(store, store.keepsPacks || keepsPacks);
      const real: Tree = new Map();
      const drafts = await Promise.all(
        ['one', 'two'].map(async (id) => ({
          draft: await resolveDraft(tenant, undefined, id),
          tree: new Map() as Tree,
        })),
      );
      for (const { questions, discards, ...made } of steps) {
        await change(tenant, real, new Map(), made.real);
        if (discards && drafts[0].tree.size > 0) {
          await (await new Files(tenant).drafts()).discard('one', {});
          drafts[0].tree.clear();
        }
        for (const [at, { draft, tree }] of drafts.entries())
          await change(stackLayers(tenant, { draft }), tree, real, made.drafts[at]);

        for (const asked of questions) {
          const { draft, tree } = drafts[asked.draft];
          const askAs = (top: Scope, layers: { draft?: typeof draft } = {}) => {
            const policy = Policy.OPEN.withRules({ deny: [...asked.deny] });
            const caller = { ...top, policy, embedder: asked.hasVectors ? embedder : undefined };
            const mounts = asked.isMounted ? [mount] : [];
            return ask(stackLayers(caller, { root: asked.root, mounts, ...layers }), asked);
          };
          const askTwin = async (files: Tree) => {
            const twin = openTenant(new MemoryObjectStore());
            for (const [key, body] of files) if (body) await twin.store.put(key, body, { kind: 'create' });
            return askAs(twin);
          };
          expect(await askAs(tenant, { draft })).toEqual(await askTwin(new Map([...real, ...tree])));
          expect(await askAs(tenant)).toEqual(await askTwin(real));
        }
      }
    };
    const steps = fc.array(step, { minLength: 2, maxLength: 3 });
    await fc.assert(fc.asyncProperty(steps, fc.boolean(), check), {
      seed: SEED,
      numRuns: name === 'memory' ? 12 : 2,
      endOnFailure: true,
    });
  },
  120_000,
);
