import type { Model, ModelReply, ModelRequest, ReplyOptions, ReplySettings } from './model.js';
import { ModelError } from './model-error.js';

type Setting = keyof ReplySettings;

/** The words by which a refusal names each of a request's own settings, in any of the APIs. */
const SETTINGS: Record<Setting, RegExp> = {
  temperature: /temperature/i,
  responseFormat: /response.?(format|schema|mime)|json.?schema|text\.?format|output.?config(?!.effort)|output.format/i,
  reasoningEffort: /effort|thinking|\Wreasoning\W/i,
};

interface Fallback {
  /** The words of a refusal that calls for it. */
  when: RegExp;
  /** The refusal is about this one request, so the next request starts without the fallback. */
  once?: boolean;
}

/**
 * A model that sends a request again in a plainer form for as long as the server's refusals name something that can be
 * changed. The first entry of `table` that matches a refusal is taken. `send` is given the request without its refused
 * settings, and the fallbacks to use.
 */
export function withFallbacks<Name extends string>(
  table: Record<Name, Fallback>,
  send: (request: ModelRequest, options: ReplyOptions, uses: ReadonlySet<Name>) => Promise<ModelReply>,
): Model {
  let learned: Name[] = [];
  const reply: Model['reply'] = async (asked, options) => {
    const request = { ...asked };
    const uses = new Set(learned);
    const refused: Setting[] = [];
    for (;;) {
      try {
        const answer = await send(request, options, uses);
        // What is learned holds for every tenant, and an error may name a field for another reason, as when it quotes
        // a caller's schema. So nothing is learned from a request that failed, or that had a fault of its own.
        const hadOwnFault = refused.length > 0 || [...uses].some((name) => table[name].once);
        if (!hadOwnFault) learned = [...uses];
        return { ...answer, refused };
      } catch (error) {
        if (!(error instanceof ModelError) || error.kind !== 'refused') throw error;
        const { detail } = error;
        const name = (Object.keys(table) as Name[]).find((it) => !uses.has(it) && table[it].when.test(detail));
        const setting = (Object.keys(SETTINGS) as Setting[]).find(
          (it) => request[it] !== undefined && SETTINGS[it].test(detail),
        );
        if (name) uses.add(name);
        else if (setting) {
          // This is never remembered: the server may have refused only the value, which one caller chose.
          request[setting] = undefined;
          refused.push(setting);
        } else throw error;
      }
    }
  };
  return { reply };
}
