import type { ComponentChildren } from 'preact';
import { Button } from './controls.js';
import { messageOf } from './format.js';
import { Icon, type IconName } from './icon.js';
import type { Loaded } from './loading.js';

export const Loading = ({ label = 'Loading' }: { label?: string }) => (
  <p class="loading" role="status">
    <span class="spinner" /> {label}…
  </p>
);

export function Empty({ icon, title, children }: { icon: IconName; title: string; children?: ComponentChildren }) {
  return (
    <div class="empty">
      <Icon name={icon} />
      <h2>{title}</h2>
      {children}
    </div>
  );
}

export function Failure({ error, retry }: { error: unknown; retry?(): void }) {
  if (!error) return null;
  return (
    <div class="note bad" role="alert">
      <span>{messageOf(error)}</span>
      {retry && <Button onClick={retry}>Try again</Button>}
    </div>
  );
}

/** Shows what has loaded, or that it is loading, or why it did not. */
export function Await<T>({ loaded, children }: { loaded: Loaded<T>; children(value: T): ComponentChildren }) {
  return (
    <>
      <Failure error={loaded.error} retry={loaded.reload} />
      {loaded.value === undefined ? !loaded.error && <Loading /> : children(loaded.value)}
    </>
  );
}
