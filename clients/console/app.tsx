import { useLayoutEffect } from 'preact/hooks';
import { Shell } from './shell.js';
import { SignIn } from './sign-in.js';
import {
  actFor,
  followLink,
  hasUnfinishedWork,
  noteWorkCutShort,
  resume,
  signIn,
  signOut,
  standing,
} from './switching.js';
import { Dialogs } from './ui/dialogs.js';
import { useObserved } from './ui/observable.js';
import { Loading } from './ui/states.js';
import { Toasts } from './ui/toasts.js';

function Screen() {
  const { visit, error, isChecking } = useObserved(standing);
  if (visit && !visit.hasEnded) return <Shell key={visit.id} visit={visit} onTenant={actFor} onSignOut={signOut} />;
  if (!isChecking) return <SignIn error={error} unsaved={visit?.workspace?.edits.paths ?? []} onKey={signIn} />;
  return (
    <main class="sign-in">
      <Loading label="Signing in" />
    </main>
  );
}

export function App() {
  useLayoutEffect(resume, []);
  useLayoutEffect(() => {
    const listening = new AbortController();
    addEventListener('hashchange', ({ oldURL }) => followLink(oldURL), listening);
    addEventListener('beforeunload', (event) => hasUnfinishedWork() && event.preventDefault(), listening);
    addEventListener('pagehide', noteWorkCutShort, listening);
    // A file that is dropped beside the drop zone would replace the page.
    for (const type of ['dragover', 'drop'] as const)
      addEventListener(
        type,
        (event) => event.dataTransfer?.types.includes('Files') && event.preventDefault(),
        listening,
      );
    return () => listening.abort();
  }, []);
  return (
    <>
      <Screen />
      <Dialogs />
      <Toasts />
    </>
  );
}
