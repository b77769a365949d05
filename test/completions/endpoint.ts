import { weather } from '../agent/caller-tool-samples.js';
import type { Api } from '../support/api.js';

export const user = (content) => ({ role: 'user', content });
export const tools = [{ type: 'function', function: weather }];

export const complete = (api: Api, messages: object[], more = {}, headers = {}) =>
  api.post('/v1/chat/completions', { model: 'scripted', messages, ...more }, headers);

export const messageIn = ({ json }) => json.choices[0].message;

/** The assistant's message, and a result for each of its calls. */
export function answered(answer, content = 'Dry.') {
  const message = messageIn(answer);
  return [message, ...message.tool_calls.map(({ id }) => ({ role: 'tool', tool_call_id: id, content }))];
}

export const GO = [user('Go.')];
export const refusal = { status: 400, body: { error: { message: 'No.' } } };
export const tryNumber = (count: number) => ({ 'x-stainless-retry-count': String(count) });
export const turnOf = ({ headers }) => headers.get('x-change-set');

/** Sends a request whose client hangs up when the test says so. It gives the response before its body is read. */
export function completeUntilHangUp(api: Api, messages: object[], more = {}, headers = {}) {
  const client = new AbortController();
  const response = api.send('/v1/chat/completions', {
    method: 'POST',
    headers: { authorization: `Bearer ${api.key}`, ...headers },
    body: JSON.stringify({ model: 'scripted', messages, ...more }),
    signal: client.signal,
  });
  return { response, hangUp: () => client.abort() };
}
