import pMap from 'p-map';
import { collect } from '../../../common/collect.js';
import { inDraft } from '../../drafts/support.js';
import type { Api } from '../../support/api.js';
import type { Feature } from './feature.js';
import { MARK } from './inputs.js';

/** The draft that the rows read, search and review. */
const KEPT = 'kept';
const DIRECTORY = `scratch/${KEPT}`;
const FILE = `${DIRECTORY}/0.txt`;
const IN_PYTHON = `client.with_options(draft="${KEPT}")`;

const writeDraft = (api: Api, id: string, count: number) =>
  pMap(Array(count).keys(), (at) => inDraft(api, id).write(`scratch/${id}/${at}.txt`, `${MARK} ${at}\n`), {
    concurrency: 16,
  });

const setUp = (api: Api) => writeDraft(api, KEPT, 50);

const merging = (count: number): Feature => ({
  expected: '/0.txt',
  isLarge: count > 1,
  prepare: (api, id) => writeDraft(api, id, count),
  http: (api, id) => api.post(`/v1/drafts/${id}/merge`, {}),
  client: (client, id) => client.drafts.merge(id),
  python: (id) => `client.drafts.merge("${id}")`,
  command: (id) => ['draft', 'merge', id],
});

/** Work in a draft, and its review and merge. */
export const draftFeatures = (): Record<string, Feature> => ({
  'draft: read': {
    expected: MARK,
    setUp,
    http: (api) => inDraft(api, KEPT).read(FILE),
    client: async (client) => (await client.with({ draft: KEPT }).files.read(FILE)).bytes,
    python: () => `${IN_PYTHON}.files.read("${FILE}").bytes`,
    command: () => ['--draft', KEPT, 'cat', FILE],
  },
  'draft: grep': {
    expected: FILE,
    setUp,
    http: (api) => inDraft(api, KEPT).post('/v1/search', { pattern: 'heron', directory: DIRECTORY }),
    client: (client) => client.with({ draft: KEPT }).search({ pattern: 'heron', directory: DIRECTORY }),
    python: () => `${IN_PYTHON}.search("heron", directory="${DIRECTORY}")`,
    command: () => ['--draft', KEPT, 'grep', 'heron', DIRECTORY],
  },
  'draft: list': {
    expected: KEPT,
    setUp,
    http: (api) => api.get('/v1/drafts'),
    client: (client) => collect(client.drafts.list()),
    python: () => 'list(client.drafts.list())',
    command: () => ['draft', 'list'],
  },
  'draft: review 50 files': {
    expected: `${KEPT}/49.txt`,
    setUp,
    http: (api) => api.get(`/v1/drafts/${KEPT}`),
    client: (client) => client.drafts.get(KEPT),
    python: () => `client.drafts.get("${KEPT}")`,
    command: () => ['draft', 'diff', KEPT],
  },
  'draft: merge 1 file': merging(1),
  'draft: merge 50 files': merging(50),
});
