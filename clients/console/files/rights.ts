import type { MeAnswer } from '../../../common/contract/tenants.js';
import { isWithin } from '../../../common/paths.js';
import { Policy } from '../../../common/rules/policy.js';

/** Who is signed in. For the admin the page makes this itself, without asking the service. */
export type Me = Omit<MeAnswer, 'tenantCreatedAt' | 'timeZone'>;

/** What a key may change, so that the page offers nothing else. The service still decides each request. */
export class Rights {
  private readonly policy: Policy;
  private readonly mounts: string[];

  constructor(me: Me) {
    this.policy = Policy.OPEN.withRules(me).withRules(me.keyRules ?? {});
    this.mounts = me.mounts.map(({ path }) => path);
  }

  /** Whether a path is a mount, or lies in one. */
  isMounted(path: string): boolean {
    return this.mounts.some((mount) => isWithin(path, mount));
  }

  canWrite(path: string): boolean {
    return !this.isMounted(path) && this.policy.allows('write', path);
  }

  /** Whether some file in a directory may be written. With `''`, whether any file at all may. */
  canWriteIn(directory: string): boolean {
    if (this.policy.refusesAll('write') || this.isMounted(directory)) return false;
    return directory === '' || this.policy.allowsWithin('write', directory);
  }

  /** For a path that may not be written. */
  whyReadOnly(path: string): string {
    return this.isMounted(path) ? 'it is shared with you from another tenant' : 'your key may not change it';
  }
}
