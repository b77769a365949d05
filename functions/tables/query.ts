import type { QueryRequest, QueryResult } from '../../common/contract/tables.js';
import type { CallOptions } from '../../common/deadline.js';
import { AfsError } from '../../common/errors.js';
import type { Scope } from '../files/scope.js';

export interface QueryOptions extends CallOptions {
  /** The most rows to give. Default: 1,000. `rowCount` is the whole count all the same. */
  maxRows?: number;
}

export async function queryTables(_scope: Scope, _request: QueryRequest, _options: QueryOptions): Promise<QueryResult> {
  throw new AfsError('invalid_request', 'The engine is not connected yet.');
}
