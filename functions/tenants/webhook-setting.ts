import type { TenantSettings } from '../../common/contract/tenants.js';
import { ignoring } from '../../common/errors.js';
import { compileFilter, type PathTest } from '../../common/globs/compile.js';
import { splitGlobList, withoutGroups } from '../../common/globs/glob-lists.js';
import { escapeInvisible, quote } from '../../common/quote.js';

type Webhook = NonNullable<TenantSettings['webhook']>;

export function findUrlFault({ url }: Webhook): string | undefined {
  const parsed = URL.canParse(url) ? new URL(url) : undefined;
  if (!parsed || !/^https?:$/.test(parsed.protocol)) {
    return 'Its url must be a whole address that starts with https:// or http://.';
  }
  if (!parsed.username && !parsed.password) return undefined;
  return 'Its url may hold no user name or password. The signature proves who sends.';
}

/** One glob for all that a list of filters picks, in which one without `/` goes on matching at any depth. */
function joinFilters(globs: string[]): string {
  if (globs.length < 2) return globs[0] ?? '**';
  const hasPath = globs.some((glob) => glob.includes('/'));
  const whole = globs.map((glob) => (hasPath && !glob.includes('/') ? `**/${glob}` : glob.replace(/\/$/, '/**')));
  return `{${whole.join(',')}}`;
}

export function findGlobFault({ glob = '' }: Webhook): string | undefined {
  try {
    compileFilter(glob);
  } catch (error) {
    return (error as Error).message;
  }
  if (glob.trimStart().startsWith('!')) return 'A leading "!" does not negate. Name the files that are wanted.';
  const globs = splitGlobList(glob);
  // The advice stands bare and last, since it may be typed into a form just as it is shown.
  return (
    globs && `${quote(glob)} is a list or is in quotes. Write it as one glob: ${escapeInvisible(joinFilters(globs))}`
  );
}

/** For the answers that show a tenant. A glob that was stored before it was refused has its fault named here. */
export function findWebhookWarnings(webhook: Webhook | undefined): string[] {
  const fault = webhook && findGlobFault(webhook);
  if (fault) return [`The webhook's glob should be set again. ${fault}`];
  if (!/,|^\s|\s$/.test(withoutGroups(webhook?.glob ?? ''))) return [];
  return ["The webhook's glob is one glob, whose commas and spaces are part of a name. For several, use braces: {a,b}"];
}

/** Picks the files that a webhook is told of. A stored list of globs picks what it was meant to. */
export function compileWebhookFilter({ glob = '' }: Webhook): PathTest {
  const tests = [glob, ...(splitGlobList(glob) ?? [])].flatMap((one) => {
    try {
      return compileFilter(one);
    } catch (error) {
      return ignoring('invalid_pattern')(error) ?? [];
    }
  });
  return (path) => tests.some((test) => test(path));
}
