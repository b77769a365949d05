import { deepStrictEqual, ok, strictEqual } from 'node:assert';
import pMap from 'p-map';
import { collect } from '../../../common/collect.js';
import { scanVersions } from '../../../functions/storage/listing.js';
import { inDraft } from '../../drafts/support.js';
import type { Api } from '../../support/api.js';
import { expectSuccess } from '../changed-tree.js';
import { type Corpus, expectedLines } from '../corpus.js';
import { addInTurns, table } from '../report.js';
import type { Rig } from '../rig.js';
import { type Bench, timeSearch } from '../search-rows.js';

const CHANGES = 50;
/** No file of the corpus has this word. */
const NEW_WORD = 'xylophonist';

/** Edits, adds and deletes files all over the corpus, and gives the tree that the draft then shows. */
async function changeCorpus(draft: Api, corpus: Corpus, word: string): Promise<Corpus> {
  const tree = new Map(corpus);
  const step = Math.ceil(corpus.size / CHANGES);
  const change = async ([path, body]: [string, Buffer], at: number) => {
    if (at % 5 === 4) return tree.delete(path) && expectSuccess(draft.remove(path));
    const [target, content] = [at % 5 === 3 ? `${path}.new` : path, Buffer.from(`${word} ${NEW_WORD}\n${body}`)];
    tree.set(target, content);
    return expectSuccess(draft.write(target, content));
  };
  const chosen = [...corpus].filter((_, at) => at % step === 0);
  await pMap(chosen, change, { concurrency: 8 });
  return tree;
}

/** With the old versions, so that to store an entry again counts too. */
async function measureCache({ direct }: Rig, id: string): Promise<number> {
  const keys = await collect(scanVersions(direct, { prefix: `cache/${id}/` }));
  return keys.flatMap(({ versions }) => versions).reduce((sum, { size }) => sum + size, 0);
}

/** Grep and recall in a draft, beside the same searches of the real files. */
export async function draftSearchRows({ rig, report, corpus, word }: Bench): Promise<void> {
  const { id, key } = await rig.tenantWith(corpus);
  const where = `in a draft of ${CHANGES} changes among ${corpus.size.toLocaleString('en')} files`;
  await rig.direct.purgeAll(`draft/${id}/`);
  await rig.withService(key, async (service) => {
    const { api } = service;
    const ask = (caller: Api) => expectSuccess(caller.post('/v1/retrieve', { query: `${word} ${NEW_WORD}` }));
    for (let round = 0; (await ask(api)).json.stopped; round++) ok(round < 20, 'Recall never got through the files.');
    await ask(api);
    const before = await measureCache(rig, id);

    const draft = inDraft(api, 'searched');
    const tree = await changeCorpus(draft, corpus, word);
    const grep = (caller: Api, files: Corpus) => {
      const expected = expectedLines(files, new RegExp(word, 'i'));
      return () => timeSearch(rig, { ...service, api: caller }, word, expected);
    };
    const recall = (caller: Api, files: Corpus) => async () => {
      const { value, ...sample } = await rig.measure(() => ask(caller));
      deepStrictEqual([value.json.complete, value.json.searchedFiles], [true, files.size]);
      strictEqual(value.text.includes(`${word} ${NEW_WORD}`), caller === draft);
      return sample;
    };
    for (const [name, search] of Object.entries({ grep, recall })) {
      const works = {
        [`warm ${name} in no draft`]: search(api, corpus),
        [`warm ${name} ${where}`]: search(draft, tree),
      };
      report.add(`first ${name} ${where}`, [await works[`warm ${name} ${where}`]()]);
      const [plain, drafted] = Object.values(await addInTurns(report, 21, works));
      report.hold(`${drafted.name}: time over that in none`, drafted.ms / plain.ms, 'at most', 1.5);
    }
    const after = await measureCache(rig, id);
    report.tables.push(table(['Bytes in the cache', 'Before', 'After'], [[`searches ${where}`, before, after]]));
    report.hold(`searches ${where}: bytes added to the cache`, after - before, 'at most', 0);
  });
  await rig.direct.purgeAll(`draft/${id}/`);
}
