/** The page's own address without `/console`, which keeps a gateway's stage or a domain's base path. */
export const serviceUrl = (): string => location.origin + location.pathname.replace(/\/console\/?$/, '');

/** Session storage lasts as long as the tab. Where a browser forbids it, a reload signs out. */
function withStorage<T>(use: (storage: Storage) => T): T | undefined {
  try {
    return use(sessionStorage);
  } catch {
    return undefined;
  }
}

export const remembered = (name: string): string | undefined =>
  withStorage((storage) => storage.getItem(name)) ?? undefined;

export const remember = (name: string, value: string | undefined): void =>
  withStorage((storage) => (value === undefined ? storage.removeItem(name) : storage.setItem(name, value)));

/** The console's names all start alike, and another page of this origin may have its own. */
export const forgetAll = (): void =>
  withStorage((storage) => {
    for (const name of Object.keys(storage)) if (name.startsWith('afs-')) storage.removeItem(name);
  });
