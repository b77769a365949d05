import { queryRequest } from '../../../../common/contract/tables.js';
import type { Files } from '../../../file-api/files.js';
import { QUERY_TOOL } from '../../query-hint.js';
import { formatAnswer, formatDescription } from '../../query-text.js';
import { defineTool, type Tool } from '../../tool.js';

/** `timeZone` is that of `current_date`. */
export function queryTool(files: Files, timeZone: string): Tool {
  return defineTool({
    name: QUERY_TOOL,
    description:
      'Run a DuckDB SELECT on CSV, TSV, JSON Lines or workbook files, for exact sums, counts and joins. Call it without sql first, to see the sheets and columns.',
    effect: 'read',
    schema: queryRequest,
    run: async (request, { signal }) => {
      if (!request.sql?.trim()) {
        const { result, samples } = await files.describeTables(request.tables, { signal });
        return { result, text: formatDescription(result.tables, samples) };
      }
      const result = await files.query(request, { timeZone, signal });
      return { result, text: formatAnswer(result) };
    },
  });
}
