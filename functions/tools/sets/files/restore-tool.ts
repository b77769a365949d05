import { z } from 'zod';
import { AfsError, advising, ignoring } from '../../../../common/errors.js';
import { quote } from '../../../../common/quote.js';
import type { Files } from '../../../file-api/files.js';
import { describeOldName, findPastVersion, type Moment, parseMoment } from '../../past/moments.js';
import { defineTool, type Tool, type ToolContext, type ToolOutput } from '../../tool.js';

const unchangedError = (cause: string): AfsError =>
  new AfsError(
    'conflict',
    `Nothing was changed: ${cause}. To go back to an earlier version, give its time from file_access_history as "at".`,
  );

const restoreSchema = z.strictObject({ fileName: z.string(), at: z.string().optional().describe('ISO date or time.') });

/* Each refusal is a condition of the write, and not a look beforehand, so that a repeated call gets its first answer. */

export function restoreTool(files: Files, timeZone: string): Tool {
  const bringBack = async (fileName: string, context: ToolContext): Promise<ToolOutput> => {
    const result = await files
      .history()
      .restore(fileName, { ...context, ifNoneMatch: ['*'] })
      .catch(ignoring('precondition_failed'));
    if (result) return { result, text: `Brought back ${quote(result.path)} as it last was.` };
    // If another file has taken the deleted one's name, this throws an error that says so.
    await files.history().restore(fileName, { dryRun: true, signal: context.signal });
    throw unchangedError(`${quote(fileName)} is not deleted`);
  };

  const goBack = async (fileName: string, moment: Moment, context: ToolContext): Promise<ToolOutput> => {
    const { signal } = context;
    const version = await findPastVersion(files, fileName, moment, { signal }).catch(
      advising('not_found', (cause) => `Nothing was changed or deleted. ${cause}`),
    );
    const { path: from, versionId } = version;
    const head = await files.stat(from, { versionId, signal });
    const options = { ...context, from, versionId, ifNoneMatch: head ? [head.etag] : undefined };
    const result = await files.history().restore(fileName, options).catch(ignoring('precondition_failed'));
    if (!result) throw unchangedError(`${quote(fileName)} already holds what it did at ${moment.phrase}`);
    const text = `Restored ${quote(result.path)} to what it held at ${moment.phrase}.${describeOldName(fileName, version)}`;
    return { result, text };
  };

  return defineTool({
    name: 'file_access_restore',
    description: 'Bring back a deleted file or, with at, give a file the content that it had then.',
    effect: 'destructive',
    schema: restoreSchema,
    run: async ({ fileName, at }, context) =>
      at ? goBack(fileName, parseMoment(at, timeZone), context) : bringBack(fileName, context),
  });
}
