import { afterAll, afterEach } from 'vitest';
import { type ChatEvent, chatEvent } from '../../common/contract/chat.js';
import type { AppParts } from '../../functions/app.js';
import { MemoryObjectStore } from '../../functions/storage/memory-store.js';
import type { Answer } from '../support/api.js';
import { type ScriptedModel, startScriptedModel } from '../support/scripted-model.js';
import { openService } from '../support/service.js';

/** How long the manual says that a turn's lease lasts. */
export const LEASE_MS = 30_000;

/** A model for one test file, whose script each test must use up exactly. */
export async function modelForSuite(): Promise<ScriptedModel> {
  const model = await startScriptedModel();
  process.env.AWS_ENDPOINT_URL_BEDROCK_RUNTIME = model.bedrockUrl;
  afterEach(() => model.verify());
  afterAll(() => model.close());
  return model;
}

interface Setup extends AppParts {
  env?: Record<string, string>;
  settings?: object;
}

/** A service with the tenant `t`, a clock that the test moves, and a way to start more instances of it. */
export async function openChat(model: ScriptedModel, { env, settings, ...parts }: Setup = {}) {
  const time = { now: Date.UTC(2031, 4, 6, 12) };
  const clock = () => time.now;
  const store = parts.store ?? new MemoryObjectStore({ clock });
  const open = (more: AppParts = {}) => openService({ clock, ...parts, store, ...more, env: { ...model.env, ...env } });
  const { app, admin } = await open();
  const api = await admin.tenant('t', settings);
  const instance = async (more?: AppParts) => (await open(more)).admin.as(api.key);
  const chat = async (message: string, more: object = {}) => (await api.post('/v1/chat', { message, ...more })).json;
  return { app, admin, api, store, time, instance, chat };
}

/** Each event of a stream, checked against the contract. */
export function eventsIn({ text }: Pick<Answer, 'text'>): ChatEvent[] {
  return [...text.matchAll(/^data: (.*)$/gm)].map(([, data = '']) => chatEvent.parse(JSON.parse(data)));
}

/** Holds something up until the test opens it, and tells when it is reached. */
export function gate() {
  let open = () => {};
  let arrive = () => {};
  const opened = new Promise<void>((resolve) => (open = resolve));
  const reached = new Promise<void>((resolve) => (arrive = resolve));
  const pass = async <T>(value: T): Promise<T> => {
    arrive();
    await opened;
    return value;
  };
  return { open, reached, pass };
}
