// Every change of key or tenant goes through `switchTo`, which asks about unfinished work and leaves nothing behind.
import { isAfsError } from '../../common/errors.js';
import { forgetAll, remember, remembered } from './account.js';
import { currentPlace, go, type Place, startAfresh, takeLink } from './place.js';
import { confirmed, dropDialogs } from './ui/dialogs.js';
import { messageOf } from './ui/format.js';
import { Observable } from './ui/observable.js';
import { dismissToast, toastError } from './ui/toasts.js';
import { workAtStake, workCutShort } from './unfinished-work.js';
import { adminFor, type Identity, identify, Visit } from './visit.js';

interface Standing {
  /** A visit whose key was refused has ended, and is kept for its unsaved edits. */
  visit?: Visit;
  error?: unknown;
  isChecking?: boolean;
}

export const standing = new Observable<Standing>({ isChecking: true });

export const hasUnfinishedWork = (): boolean => workAtStake(standing.value.visit) !== '';

/**
 * Call it when the page unloads. A browser does not keep chosen files through a reload, so `resume` can only name them.
 */
export const noteWorkCutShort = (): void => remember('afs-cut-short', workCutShort(standing.value.visit) || undefined);

function endVisit(): void {
  standing.value.visit?.end();
  dropDialogs();
  dismissToast();
  forgetAll();
}

function onRefused(): void {
  const { visit } = standing.value;
  const lost = workCutShort(visit);
  endVisit();
  standing.set({ visit, error: `Your key has expired or was revoked. Sign in with a new one. ${lost}`.trim() });
}

function begin(identity: Identity): Visit {
  remember('afs-key', identity.key);
  remember('afs-tenant', identity.me?.tenant);
  return new Visit(identity, onRefused);
}

async function switchTo(next: Identity | undefined, place: Place, method: 'pushState' | 'replaceState') {
  const stake = workAtStake(standing.value.visit, next);
  if (stake && !(await confirmed('Leave unfinished work?', stake, 'Leave'))) {
    return standing.set({ ...standing.value, isChecking: false });
  }
  const last = standing.value.visit;
  endVisit();
  startAfresh(place, method);
  const visit = next && begin(next);
  if (last?.workspace && last.sharesFilesWith(next)) {
    visit?.workspace?.edits.takeOver(last.workspace.edits);
    visit?.workspace?.unsent.set(last.workspace.unsent.value);
  }
  standing.set({ visit });
}

/** A visit that is under way goes on until the new key has proved good. */
export async function signIn(key: string, place?: Place): Promise<void> {
  const { visit } = standing.value;
  standing.set({ ...standing.value, isChecking: true });
  try {
    const next = await identify(key, visit?.workspace?.me.tenant);
    const staysInPlace = !visit || visit.sharesFilesWith(next);
    await switchTo(next, place ?? (staysInPlace ? currentPlace() : {}), 'replaceState');
  } catch (error) {
    if (visit && !visit.hasEnded) toastError(`That link did not sign you in. ${messageOf(error)}`);
    standing.set({ ...standing.value, error, isChecking: false });
  }
}

export const signOut = (): Promise<void> => switchTo(undefined, {}, 'replaceState');

/** Without an id, the admin has no tenant left. */
export const actFor = (tenant: string | undefined, place: Place): Promise<void> =>
  switchTo(adminFor(standing.value.visit?.key ?? '', tenant), place, 'pushState');

/** Signs in if the address is a sign-in link, and says whether it was. `before` is the address that it replaced. */
export function followLink(before: string): boolean {
  const link = takeLink(before);
  if (!link) return false;
  const { visit } = standing.value;
  const place = Object.keys(link.place).length > 0 ? link.place : undefined;
  if (!visit || visit.hasEnded || visit.key !== link.key) void signIn(link.key, place);
  else if (place) go(place);
  return true;
}

/** When the page has loaded: follows a link, or goes on with the visit that a reload cut short. */
export function resume(): void {
  if (followLink(location.pathname)) return;
  const key = remembered('afs-key');
  if (!key) {
    standing.set({});
    return;
  }
  const lost = remembered('afs-cut-short');
  if (lost) toastError(`The page was reloaded. ${lost}`);
  identify(key, remembered('afs-tenant')).then(
    (identity) => standing.value.visit ?? standing.set({ visit: begin(identity) }),
    (error) => {
      if (standing.value.visit) return;
      if (isAfsError(error, 'unauthorized')) forgetAll();
      standing.set({ error });
    },
  );
}
