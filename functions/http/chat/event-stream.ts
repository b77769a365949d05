const HEARTBEAT_MS = 10_000;

/** The body of an answer in server-sent events. What is sent after the client has left is dropped. */
export class EventStream {
  private controller?: ReadableStreamDefaultController<Uint8Array>;
  private readonly timer: ReturnType<typeof setInterval>;
  private readonly body = new ReadableStream<Uint8Array>({
    start: (controller) => {
      this.controller = controller;
    },
    cancel: () => {
      this.controller = undefined;
      this.onCancel?.();
    },
  });

  /**
   * `heartbeat` is called every few seconds until the stream is closed, to keep proxies from dropping it.
   * `onCancel` is called if the client leaves before then.
   */
  constructor(
    heartbeat: () => void,
    private readonly onCancel?: () => void,
  ) {
    this.timer = setInterval(heartbeat, HEARTBEAT_MS).unref();
  }

  /** Sends the lines of one event. */
  send(...lines: string[]): void {
    this.controller?.enqueue(new TextEncoder().encode(`${lines.join('\n')}\n\n`));
  }

  close(): void {
    clearInterval(this.timer);
    this.controller?.close();
    this.controller = undefined;
  }

  response(headers: Record<string, string> = {}): Response {
    return new Response(this.body, {
      headers: { ...headers, 'Content-Type': 'text/event-stream; charset=utf-8', 'X-Accel-Buffering': 'no' },
    });
  }
}
