import { AfsError, type ErrorCode } from '../errors.js';

export const MEMORY_COMMANDS = ['view', 'create', 'str_replace', 'insert', 'delete', 'rename'] as const;

export type MemoryCommand = (typeof MEMORY_COMMANDS)[number];

/** What the Anthropic SDK's `betaMemoryTool` takes. A handler throws to fail, which the SDK reports to the model. */
export type MemoryHandlers = Record<MemoryCommand, (command: object) => Promise<string>>;

/** A tool's text for a loop that can pass on nothing else, so that the model does not guess at an image. */
export const textAlone = ({ text, images }: { text: string; images?: unknown[] }): string =>
  images?.length ? `${text}\n[The image cannot be shown here, so you have not seen it.]` : text;

export function toMemoryHandlers(
  call: (args: object) => Promise<{ text: string; images?: unknown[]; error?: { code: ErrorCode; message: string } }>,
): MemoryHandlers {
  const handlerFor = (command: MemoryCommand) => async (args: object) => {
    const { error, ...answer } = await call({ ...args, command });
    if (error) throw new AfsError(error.code, error.message);
    return textAlone(answer);
  };
  return Object.fromEntries(MEMORY_COMMANDS.map((command) => [command, handlerFor(command)])) as MemoryHandlers;
}
