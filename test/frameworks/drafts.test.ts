import { expect, it } from 'vitest';
import { AgentFileStoreBackend } from '../../clients/typescript/adapters/deepagents/index.js';
import { AgentFileStoreFs } from '../../clients/typescript/adapters/just-bash/index.js';
import { AgentFileStoreFilesystem } from '../../clients/typescript/adapters/mastra/index.js';
import type { Client } from '../../clients/typescript/index.js';
import { useRig } from './rig.js';

const { tenant } = useRig();
const options = { changeSet: 'run' };

interface TextFiles {
  read(path: string): Promise<unknown>;
  write(path: string, text: string): Promise<unknown>;
}

const ADAPTERS: Record<string, (client: Client) => TextFiles> = {
  deepagents(client) {
    const backend = new AgentFileStoreBackend(client, options);
    return { read: async (path) => (await backend.read(path)).content, write: (...file) => backend.write(...file) };
  },
  Mastra(client) {
    const files = new AgentFileStoreFilesystem(client, options);
    return { read: (path) => files.readFile(path, { encoding: 'utf8' }), write: (...file) => files.writeFile(...file) };
  },
  'just-bash'(client) {
    const files = new AgentFileStoreFs(client, options);
    return { read: (path) => files.readFile(path), write: (...file) => files.writeFile(...file) };
  },
};

it.each(Object.entries(ADAPTERS))(
  "%s works in its client's draft, and keeps what it has read apart",
  async (_, open) => {
    const { client, other, text, paths } = await tenant({ 'plan.md': 'one' });
    const [inside, outside] = [open(client.with({ draft: 'd' })), open(client)];
    const readBoth = async () => [await inside.read('/plan.md'), await outside.read('/plan.md')];
    expect(await readBoth()).toEqual(['one', 'one']);
    await inside.write('/plan.md', 'drafted');
    await inside.write('/new.md', 'new');
    expect([await text('plan.md'), await paths()]).toEqual(['one', ['plan.md']]);
    await outside.write('/plan.md', 'real');
    expect(await readBoth()).toEqual(['drafted', 'real']);
    expect((await other.drafts.get('d')).files).toMatchObject([{ path: 'new.md' }, { path: 'plan.md' }]);
  },
);
