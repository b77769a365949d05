import { AsyncLocalStorage } from 'node:async_hooks';
import type { S3Client } from '@aws-sdk/client-s3';
import { LIMITS } from '../../common/limits.js';
import type { ProxiedRequest } from '../support/s3-proxy.js';

/** A read is tried this many times, and a write more often. */
const FEWEST_ATTEMPTS = 6;
const HEADER = 'x-test-request';

/**
 * Counts each operation's requests that were spoiled, by the proxy or by a slow machine's timeouts. That tells whether
 * an operation had cause to fail, whatever the order of the requests and the speed of the machine.
 */
export class Setbacks {
  private readonly operation = new AsyncLocalStorage<string>();
  private readonly spoiled = new Set<string>();

  constructor(client: S3Client) {
    let requests = 0;
    client.middlewareStack.add(
      (next) => (args) => {
        const id = `${this.operation.getStore()}/${requests++}`;
        (args.request as ProxiedRequest).headers[HEADER] = id;
        return next(args).catch((error) => {
          if (error.name === 'AbortError') this.spoiled.add(id);
          throw error;
        });
      },
      { step: 'build' },
    );
  }

  note({ headers }: ProxiedRequest): void {
    this.spoiled.add(String(headers[HEADER]));
  }

  watch<T>(name: string, run: () => Promise<T>): { result: Promise<T>; mayGiveUp(): boolean } {
    const deadline = Date.now() + LIMITS.requestMs;
    const count = () => [...this.spoiled].filter((id) => id.startsWith(`${name}/`)).length;
    return {
      result: this.operation.run(name, run),
      mayGiveUp: () => count() >= FEWEST_ATTEMPTS || Date.now() >= deadline,
    };
  }
}
