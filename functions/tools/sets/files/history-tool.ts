import { z } from 'zod';
import { AfsError } from '../../../../common/errors.js';
import { formatLocalTime } from '../../../../common/times.js';
import { type Clock, DAY_MS } from '../../../core/clock.js';
import type { Files } from '../../../file-api/files.js';
import { showDirectoryHistory } from '../../past/directory-history.js';
import { showFileHistory } from '../../past/file-history.js';
import { type Moment, parseMoment } from '../../past/moments.js';
import { defineTool, type Tool } from '../../tool.js';

const MINUTE_MS = 60_000;

/** It is a minute or two short of a day, so that it can be asked for where versions are kept for only one. */
function chooseDefaultSince(now: number, timeZone: string): Moment {
  const time = new Date((Math.ceil(now / MINUTE_MS) + 1) * MINUTE_MS - DAY_MS);
  const label = formatLocalTime(time, timeZone);
  return { time, label, phrase: `${label} (about 24 hours ago)` };
}

const historySchema = z.strictObject({
  fileName: z.string().optional(),
  directory: z.string().optional(),
  since: z.string().optional().describe('ISO date or time. Default without fileName: 24 hours ago.'),
  offset: z.int().min(0).optional(),
});

export function historyTool(files: Files, timeZone: string, clock: Clock): Tool {
  return defineTool({
    name: 'file_access_history',
    description: "List a file's versions or, without fileName, the files that changed. Gives short diffs.",
    effect: 'read',
    schema: historySchema,
    // Models send an empty string for an argument that they mean to leave out.
    run: async ({ fileName, directory, since: given, offset = 0 }, { signal }) => {
      const since = given ? parseMoment(given, timeZone) : undefined;
      if (fileName && directory) {
        throw new AfsError('invalid_request', 'Give either fileName, as a whole path, or directory, and not both.');
      }
      if (since && since.time.getTime() > clock()) {
        const now = formatLocalTime(new Date(clock()), timeZone);
        throw new AfsError('invalid_request', `The time ${since.phrase} is in the future: it is ${now} now.`);
      }
      if (fileName) return showFileHistory(files, fileName, { since, offset, timeZone, signal });
      return showDirectoryHistory(files, directory, {
        since: since ?? chooseDefaultSince(clock(), timeZone),
        offset,
        signal,
      });
    },
  });
}
