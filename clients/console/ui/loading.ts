import { useEffect, useState } from 'preact/hooks';
import { toastError } from './toasts.js';

export interface Loaded<T> {
  /** The last value stays while the next one loads. Give a component a `key` if it must not. */
  value?: T;
  error?: unknown;
  reload(): void;
}

export function useLoaded<T>(load: (signal: AbortSignal, last?: T) => Promise<T>, inputs: unknown[]): Loaded<T> {
  const [state, setState] = useState<Omit<Loaded<T>, 'reload'>>({});
  const [attempt, setAttempt] = useState({});
  useEffect(() => {
    const wanted = new AbortController();
    load(wanted.signal, state.value).then(
      (value) => wanted.signal.aborted || setState({ value }),
      (error) => wanted.signal.aborted || setState(({ value }) => ({ value, error })),
    );
    return () => wanted.abort();
  }, [...inputs, attempt]);
  return { ...state, reload: () => setAttempt({}) };
}

/** Runs what a button asks for, and shows its failure. */
export function useAction(): [busy: boolean, run: (action: () => Promise<unknown>) => Promise<void>] {
  const [busy, setBusy] = useState(false);
  const run = async (action: () => Promise<unknown>) => {
    setBusy(true);
    await action().catch(toastError);
    setBusy(false);
  };
  return [busy, run];
}
