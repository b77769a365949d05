import { isTableName } from '../../common/file-kinds.js';
import { quote } from '../../common/quote.js';

export const QUERY_TOOL = 'file_access_query';

/** A line to follow a part of a file. It is empty unless the file holds a table and the model has the tool for those. */
export function suggestQuery(path: string | undefined, offeredTools: string[] = []): string {
  if (path === undefined || !isTableName(path) || !offeredTools.includes(QUERY_TOOL)) return '';
  return `\n[To add up, count or filter all the rows of ${quote(path)}, use ${QUERY_TOOL}.]`;
}
