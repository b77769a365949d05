import { useLayoutEffect } from 'preact/hooks';
import { Shell } from './shell.js';
import { SignIn } from './sign-in.js';
import { followLink, hasUnfinishedWork, noteWorkCutShort, resume, standing } from './switching.js';
import { Dialogs } from './ui/dialogs.js';
import { useObserved } from './ui/observable.js';
import { Loading } from './ui/states.js';
import { Toasts } from './ui/toasts.js';
import { useWindowEvent } from './ui/window-event.js';

function Screen() {
  const { visit, error, isChecking } = useObserved(standing);
  if (visit && !visit.hasEnded) return <Shell key={visit.id} visit={visit} />;
  if (!isChecking) return <SignIn error={error} unsaved={visit?.workspace?.edits.paths ?? []} />;
  return (
    <main class="sign-in">
      <Loading label="Signing in" />
    </main>
  );
}

/** A file that is dropped beside the drop zone would replace the page. */
const refuseFiles = (event: DragEvent) => event.dataTransfer?.types.includes('Files') && event.preventDefault();

export function App() {
  useLayoutEffect(resume, []);
  useWindowEvent('hashchange', ({ oldURL }) => followLink(oldURL));
  useWindowEvent('beforeunload', (event) => hasUnfinishedWork() && event.preventDefault());
  useWindowEvent('pagehide', noteWorkCutShort);
  useWindowEvent('dragover', refuseFiles);
  useWindowEvent('drop', refuseFiles);
  return (
    <>
      <Screen />
      <Dialogs />
      <Toasts />
    </>
  );
}
