import { AsyncLocalStorage } from 'node:async_hooks';
import { escapeInvisible } from '../../common/quote.js';

export type LogFields = Record<string, string | number | boolean | undefined>;

/** Fields never hold file content or secrets. */
export interface Logger {
  info(message: string, fields?: LogFields): void;
  error(message: string, fields?: LogFields): void;
}

export const LOG_LEVELS = ['info', 'error', 'silent'] as const;

export type LogLevel = (typeof LOG_LEVELS)[number];

/** The messages of the two lines that metrics are made from. */
export const REQUEST_LINE = 'request';
export const TOOL_CALL_LINE = 'tool call';

const silentLogger: Logger = { info() {}, error() {} };

function line(level: string, message: string, fields?: LogFields): string {
  return escapeInvisible(JSON.stringify({ level, timestamp: new Date().toISOString(), message, ...fields }));
}

/** One JSON object a line, on standard error. */
export const consoleLogger: Logger = {
  info: (message, fields) => console.error(line('INFO', message, fields)),
  error: (message, fields) => console.error(line('ERROR', message, fields)),
};

export function atLevel(logger: Logger, level: LogLevel): Logger {
  if (level === 'error') return { ...silentLogger, error: (message, fields) => logger.error(message, fields) };
  return level === 'info' ? logger : silentLogger;
}

/** The request in hand. Whatever learns something about it, such as who sent it, adds to `fields`. */
export const requestLog = new AsyncLocalStorage<{ logger: Logger; fields: LogFields }>();

export function noteInRequestLog(fields: LogFields): void {
  Object.assign(requestLog.getStore()?.fields ?? {}, fields);
}

/** Writes a line that names the request in hand. Outside a request, as in the library, it writes nothing. */
export function logWithinRequest(message: string, fields: LogFields): void {
  const request = requestLog.getStore();
  request?.logger.info(message, { ...request.fields, ...fields });
}

/** An error and its causes as one string for the log. */
export function describeError(error: unknown, depth = 0): string {
  if (!(error instanceof Error)) return String(error);
  const cause = error.cause && depth < 4 ? ` <- ${describeError(error.cause, depth + 1)}` : '';
  return `${error.name}: ${error.message}${cause}`;
}
