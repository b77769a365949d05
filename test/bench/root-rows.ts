import { deepStrictEqual, strictEqual } from 'node:assert';
import { ADMIN_KEY, type Api } from '../support/api.js';
import { found, tokenOf } from '../tenants/users.js';
import { dataRequests, type Report, repeat } from './report.js';
import type { Rig } from './rig.js';

const ROOT = 'users/5';
const OWN_FILES = 100;
const noteOf = (at: number) => `Note ${at}.\n${'A line that a user keeps.\n'.repeat(40)}`;

/** One user has enough notes to be packed. Each of the others has one note, which the search would match too. */
function filesOf(users: number): Map<string, Buffer> {
  const others = Array.from({ length: users }, (_, at) => [`users/${at}/note.md`, noteOf(7)]);
  const own = Array.from({ length: OWN_FILES }, (_, at) => [`${ROOT}/${at}.md`, noteOf(at)]);
  return new Map([...others, ...own].map(([path, text]) => [path as string, Buffer.from(text as string)]));
}

const USERS = [10, 10_000];

const search = async (user: Api) => deepStrictEqual(await found(user, 'Note 7\\.'), ['7.md', 'note.md']);
const read = async (user: Api) => strictEqual((await user.read('7.md')).text, noteOf(7));

/** What one user pays for a read and a search, among few users and among many. */
export async function rootRows({ rig, report }: { rig: Rig; report: Report }): Promise<void> {
  const tenants = await repeat(USERS.length, (at) => rig.tenantWith(filesOf(USERS[at])));
  for (const { id } of tenants) await rig.direct.purgeAll(`cache/${id}/`);
  await rig.withService(ADMIN_KEY, async ({ api }) => {
    const users = await Promise.all(tenants.map(({ key }) => tokenOf(api.as(key), { root: ROOT })));
    // The process reads each token's record now, before anything is counted.
    for (const user of users) await read(user);
    /** The two take turns, so that both meet the same noise. */
    const compare = async (name: string, rounds: number, work: (user: Api) => Promise<void>) => {
      const pairs = await repeat(rounds, () => repeat(users.length, (at) => rig.measure(() => work(users[at]))));
      return USERS.map((count, at) =>
        report.add(
          `${name} among ${count.toLocaleString('en')} users`,
          pairs.map((pair) => pair[at]),
        ),
      );
    };
    const first = await compare("a user's first search", 1, search);
    const warm = await compare("a user's warm search", 31, search);
    for (const [few, many] of [first, warm]) {
      report.hold(`${many.name}: S3 requests`, dataRequests(many).length, 'at most', dataRequests(few).length);
    }
    report.hold(`${warm[1].name}: time over that among 10`, warm[1].ms / warm[0].ms, 'at most', 1.2);
    for (const { name, requests } of await compare('read under a root', 31, read)) {
      report.hold(`${name}: S3 requests`, requests.length, 'at most', 1);
    }
  });
}
