import type { z } from 'zod';
import type { AfsError } from '../../common/errors.js';
import type { Caller } from '../tenants/caller.js';
import type { Tool, ToolContext } from '../tools/tool.js';
import type { OnceOptions } from './idempotency.js';
import type { Platform, Services } from './services.js';

export type Access = 'public' | 'admin' | 'tenant';

type ParamNames<Path extends string> = Path extends `${string}{${infer Name}}${infer Rest}`
  ? Name | ParamNames<Rest>
  : never;

export interface RouteContext<
  Path extends string = string,
  Query = unknown,
  Body = unknown,
  A extends Access = Access,
> {
  request: Request;
  params: Record<ParamNames<Path>, string>;
  query: Query;
  body: Body;
  /** The body as it was sent, with the fields that its schema passes over. */
  bytes: Uint8Array;
  /** Fires at the request's deadline. A client that leaves does not stop a write. */
  signal: AbortSignal;
  services: Services;
  platform: Platform;
  caller: A extends 'tenant' ? Caller : undefined;
  /** Runs a write under the request's `X-Change-Set`, and once only for its `Idempotency-Key`. */
  once<T extends object>(write: (options: ToolContext) => Promise<T>, options?: OnceOptions): Promise<T>;
}

export interface Route<
  Path extends string = string,
  Query extends z.ZodObject = z.ZodObject,
  Body extends z.ZodType | 'bytes' = z.ZodType | 'bytes',
  Answer extends z.ZodType = z.ZodType,
  A extends Access = Access,
> {
  method: 'GET' | 'HEAD' | 'PUT' | 'POST' | 'PATCH' | 'DELETE';
  /** As in OpenAPI. A parameter named `path` takes the rest of the URL. */
  path: Path;
  access: A;
  /**
   * All that it reads and changes is reached through `caller.files` and `caller.state`, which show the request's draft.
   * Any other route that needs a key refuses a request in a draft.
   */
  honoursDraft?: true;
  /** The OpenAPI operation id. */
  name: string;
  summary: string;
  query?: Query;
  body?: Body;
  /** Its JSON schema, or a media type. A route on the cold-start path gives a loader, which keeps zod out of it. */
  answer: Answer | (() => Promise<Answer>) | `${string}/${string}`;
  /** Describes the events that it may send in place of the answer, if they have no schema in `eventSchemas`. */
  events?: string;
  /** Answers a failure, in place of the API's own form. It also gets those of the key and of the body. */
  errorResponse?(error: AfsError): Response;
  /** Default 200. */
  status?: number;
  /** Further statuses and parameters that the handler deals with itself, each with its description. */
  statuses?: Record<number | string, string>;
  headers?: Record<string, string>;
  looseQuery?: Record<string, string>;
  handle(
    context: RouteContext<Path, z.output<Query>, Body extends z.ZodType ? z.output<Body> : Uint8Array, A>,
  ): Promise<z.input<Answer> | Response>;
}

export function route<
  Path extends string,
  Query extends z.ZodObject,
  Body extends z.ZodType | 'bytes',
  Answer extends z.ZodType,
  A extends Access,
>(definition: Route<Path, Query, Body, Answer, A>): Route {
  return definition as unknown as Route;
}

/** For a route that calls `once`. */
export const WRITE_HEADERS = {
  'Idempotency-Key': 'Makes a retry safe: the same key and request give the first answer, and write nothing more.',
  'X-Change-Set': 'The id of a change set for the write to join, so that it can be undone with the others.',
};

/** For `once`, in a route that changes a file. */
export const SHORT_RECEIPT: OnceOptions = { shortReceipt: true };

/** For `once`, where the answer holds a link's URL. */
export const SECRET_ANSWER: OnceOptions = { hasSecretAnswer: true };

/** For `once`, in a route that runs a tool. */
export const chooseReceipt = (tool: Tool): OnceOptions => (tool.publishes ? SECRET_ANSWER : SHORT_RECEIPT);

/** For a route that calls `explainIfAsked`. */
export const EXPLAIN_HEADER = {
  'X-Explain-Missing': 'With true, the error for a missing file says what became of it, or gives near names.',
};

/** For `once`, in a route that always runs a job. */
export const JOB: OnceOptions = { isJob: true };

export const iso = (time: number | Date): string => new Date(time).toISOString();
