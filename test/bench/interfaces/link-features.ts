import { collect } from '../../../common/collect.js';
import { ADMIN_KEY, type Api } from '../../support/api.js';
import type { Feature } from './feature.js';
import { MARK } from './inputs.js';

const FILE = 'small.txt';
const LISTED = 20;

/** Switching links off ends those of earlier rows and runs. */
async function allowLinks(api: Api): Promise<void> {
  const { tenant } = (await api.get('/v1/me')).json;
  for (const links of [false, true])
    await api.as(ADMIN_KEY).call('PATCH', `/v1/tenants/${tenant}`, { settings: { links } });
}

const makeLink = async (api: Api, path = FILE): Promise<{ id: string; url: string }> =>
  (await api.post('/v1/links', { path })).json;

function opening(path: string): Feature {
  let url = '';
  return {
    expected: MARK,
    isLarge: path !== FILE,
    setUp: async (api) => {
      await allowLinks(api);
      ({ url } = await makeLink(api, path));
    },
    bare: (storage) => storage.read(path),
    http: async () => (await fetch(url)).arrayBuffer(),
  };
}

function ending(): Feature {
  let id = '';
  return {
    expected: '',
    setUp: allowLinks,
    prepare: async (api) => ({ id } = await makeLink(api)),
    http: async (api) => (await api.call('DELETE', `/v1/links/${id}`)).json.id,
    client: (client) => client.links.end(id).then(() => id),
    python: () => `client.links.end("${id}")`,
    command: () => ['link', 'end', id],
  };
}

/** The list comes first, since it also reads the records of links that have ended. */
export const linkFeatures = (): Record<string, Feature> => ({
  [`link: list ${LISTED}`]: {
    expected: FILE,
    setUp: async (api) => {
      await allowLinks(api);
      for (let count = 0; count < LISTED; count++) await makeLink(api);
    },
    http: (api) => api.get('/v1/links'),
    client: (client) => collect(client.links.list()),
    python: () => 'list(client.links.list())',
    command: () => ['link', 'list'],
  },
  'link: make': {
    expected: '/v1/shared/',
    setUp: allowLinks,
    tool: () => ['file_access_link', { fileName: FILE }],
    http: (api) => api.post('/v1/links', { path: FILE }),
    client: (client) => client.links.create(FILE),
    python: () => `client.links.create("${FILE}")`,
    command: () => ['link', FILE],
  },
  'link: open 9 KB': opening(FILE),
  'link: open 12 MiB': opening('large.txt'),
  'link: end': ending(),
});
