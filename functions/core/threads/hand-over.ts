/* A task's output is copied twice on its way out of a thread. Large bytes are handed over instead. */

const marked = new Set<ArrayBuffer>();

/** The buffer of some bytes, if they are all of it. A small array may share its buffer with others. */
export const listOwnBuffer = ({ buffer, length }: Uint8Array): ArrayBuffer[] =>
  buffer instanceof ArrayBuffer && buffer.byteLength === length ? [buffer] : [];

/** Marks bytes in the output of this thread's task, which the thread will not use again. */
export function handOver(bytes: Uint8Array): void {
  for (const buffer of listOwnBuffer(bytes)) marked.add(buffer);
}

/** The transfer list for the output of the task that has just ended. */
export function takeHandedOver(): ArrayBuffer[] {
  const buffers = [...marked];
  marked.clear();
  return buffers;
}
