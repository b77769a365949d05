import { useState } from 'preact/hooks';
import { randomId } from '../../common/ids.js';
import { remember, remembered } from './account.js';
import { useWindowEvent } from './ui/window-event.js';

/** What the page shows. It is kept in the fragment, so that Back and reload work and the service sees no file names. */
export interface Place {
  view?: 'history' | 'tenants';
  path?: string;
  line?: string;
  /** With `line`, the end of a passage. */
  lastLine?: string;
  tab?: 'versions';
  /** A change set or a tenant. */
  id?: string;
}

export const linkTo = (place: Place): string =>
  `#${new URLSearchParams(Object.entries(place).filter(([, value]) => value !== undefined))}`;

export function go(place: Place): void {
  location.hash = linkTo(place);
}

const inAddress = (): Place & { key?: string } => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

/** Marks the entries of the browser's history that were made with the present key and tenant. */
let stamp = remembered('afs-stamp') ?? randomId();

/** Opens the first place of another key or tenant. Back then finds no path or id of those before. */
export function startAfresh(place: Place, method: 'pushState' | 'replaceState'): void {
  stamp = randomId();
  remember('afs-stamp', stamp);
  history[method](stamp, '', linkTo(place));
}

export function currentPlace(): Place {
  const named = inAddress();
  // The list of tenants is valid under any tenant.
  const isOwn = history.state === null || history.state === stamp || named.view === 'tenants';
  const place = isOwn ? named : { view: named.view };
  history.replaceState(stamp, '', linkTo(place));
  return place;
}

/** What a sign-in link names. The address bar goes back to `address` at once, so that it does not show the key. */
export function takeLink(address: string): { key: string; place: Place } | undefined {
  const { key, ...place } = inAddress();
  if (key === undefined) return undefined;
  history.replaceState(stamp, '', address);
  return { key, place };
}

export function usePlace(): Place {
  const [place, setPlace] = useState(currentPlace);
  useWindowEvent('hashchange', () => setPlace(currentPlace()));
  return place;
}
