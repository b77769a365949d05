import { useEffect } from 'preact/hooks';
import { messageOf } from './format.js';
import { Icon } from './icon.js';
import { Observable, useObserved } from './observable.js';

interface Toast {
  text: string;
  isError?: boolean;
  action?: { label: string; run(): Promise<unknown> };
}

const SHOWN_MS = 8000;
const current = new Observable<Toast | undefined>(undefined);

export const dismissToast = (): void => current.set(undefined);

export const toast = (text: string, action?: Toast['action']): void => current.set({ text, action });

/** An error stays until it is dismissed or replaced. */
export const toastError = (error: unknown): void => current.set({ text: messageOf(error), isError: true });

export function Toasts() {
  const shown = useObserved(current);
  useEffect(() => {
    const timer = shown?.isError === undefined ? setTimeout(dismissToast, SHOWN_MS) : undefined;
    return () => clearTimeout(timer);
  }, [shown]);
  const act = () => {
    dismissToast();
    shown?.action?.run().catch(toastError);
  };
  return (
    <div class="toasts" role="status">
      {shown && (
        <div class="toast row">
          <Icon name={shown.isError ? 'alert' : 'check'} />
          <span>{shown.text}</span>
          {shown.action && (
            <button type="button" onClick={act}>
              {shown.action.label}
            </button>
          )}
          <button type="button" class="quiet square" aria-label="Dismiss" onClick={dismissToast}>
            <Icon name="close" />
          </button>
        </div>
      )}
    </div>
  );
}
