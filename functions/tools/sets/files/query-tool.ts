import { queryRequest } from '../../../../common/contract/tables.js';
import type { Files } from '../../../file-api/files.js';
import { defineTool, type Tool } from '../../tool.js';

export function queryTool(files: Files): Tool {
  return defineTool({
    name: 'file_access_query',
    description:
      'Run a DuckDB SELECT on CSV, TSV, JSON Lines or workbook files, for exact sums, counts and joins. Call it without sql first, to see the sheets and columns.',
    effect: 'read',
    schema: queryRequest,
    run: async (request, { signal }) => {
      const result = await files.query(request, { signal });
      return { result, text: JSON.stringify(result) };
    },
  });
}
