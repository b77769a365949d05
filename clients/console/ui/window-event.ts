import { useLayoutEffect, useRef } from 'preact/hooks';

/** Listens on the window for as long as the component is mounted, with the listener of its latest render. */
export function useWindowEvent<Type extends keyof WindowEventMap>(
  type: Type,
  listener: (event: WindowEventMap[Type]) => unknown,
): void {
  const latest = useRef(listener);
  latest.current = listener;
  useLayoutEffect(() => {
    const listening = new AbortController();
    addEventListener(type, (event) => latest.current(event), listening);
    return () => listening.abort();
  }, [type]);
}
