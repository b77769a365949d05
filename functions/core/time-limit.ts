/**
 * A signal that fires with `signal`, or after `ms`. It has a timer of its own, because Node 20 may collect an
 * `AbortSignal.timeout` that only `AbortSignal.any` holds, and it then never fires.
 */
export function withTimeLimit(signal: AbortSignal | undefined, ms: number): AbortSignal {
  const timeUp = new AbortController();
  setTimeout(() => timeUp.abort(), ms).unref();
  return signal ? AbortSignal.any([signal, timeUp.signal]) : timeUp.signal;
}
