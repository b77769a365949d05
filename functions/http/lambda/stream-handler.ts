import type { Writable } from 'node:stream';
import type { Context } from 'aws-lambda';
import { PendingWork } from '../pending-work.js';
import type { HttpApp } from '../router.js';
import { findBasePath, findRawPath, type GatewayEvent, toRequest } from './gateway-event.js';

type Invocation = Pick<Context, 'getRemainingTimeInMillis'>;

/** Lambda cuts a streamed answer off at 200 MiB, and the status and headers are part of the stream. */
const MAX_ANSWER_BYTES = 200 * 1024 * 1024 - 16 * 1024;

/** A Regional API drops a connection that is silent for this long. */
const GATEWAY_IDLE_MS = 5 * 60_000;

/** Resolves when the stream can take more, or never will. */
function drained(stream: Writable): Promise<void> {
  return new Promise((resolve) => {
    const done = () => {
      stream.off('drain', done).off('close', done);
      resolve();
    };
    stream.on('drain', done).on('close', done);
  });
}

async function copyBody(response: Response, stream: Writable): Promise<void> {
  // The runtime sends the status with the first write, and an empty file would never make one.
  stream.write('');
  // A stream's async iterator is slower on first use than its reader, which shows in the cold start.
  const reader = response.body?.getReader();
  for (let next = await reader?.read(); next?.value; next = await reader?.read()) {
    if (stream.destroyed) return reader?.cancel();
    if (!stream.write(next.value)) await drained(stream);
  }
}

/** Serves the app to a REST API in streaming mode. Pass the result to `awslambda.streamifyResponse`. */
export function streamHandler(app: HttpApp) {
  return async (event: GatewayEvent, raw: awslambda.HttpResponseStream, invocation: Invocation): Promise<void> => {
    const [work, lateWork] = [new PendingWork(), new PendingWork()];
    const rawPath = findRawPath(event);
    const response = await app.fetch(toRequest(event, rawPath), {
      rawPath,
      basePath: findBasePath(event, rawPath),
      requestId: event.requestContext.requestId,
      deadline: Date.now() + invocation.getRemainingTimeInMillis(),
      firstByteDeadline: Date.now() + GATEWAY_IDLE_MS,
      maxAnswerBytes: MAX_ANSWER_BYTES,
      waitUntil: work.waitUntil,
      afterAnswer: lateWork.waitUntil,
    });
    const stream = awslambda.HttpResponseStream.from(raw, {
      statusCode: response.status,
      headers: Object.fromEntries(response.headers),
    });
    // Lambda may freeze the process once the stream ends. A body that fails is thrown, so that the runtime marks the
    // answer as cut short rather than end it as if it were whole.
    await copyBody(response, stream).finally(() => work.settled());
    stream.end();
    await lateWork.settled();
  };
}
