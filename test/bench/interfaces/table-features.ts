import { QUESTION } from '../tables/sales.js';
import type { Feature } from './feature.js';

const tables = [{ name: 'sales', fileName: 'sales.csv' }];

/** The file is cached by the first call, which is not timed. The group `tables` times first queries. */
function querying(expected: string, sql?: string): Feature {
  return {
    expected,
    tool: () => ['file_access_query', { tables, sql }],
    client: (client) => client.query({ tables, sql }),
    python: () => `client.query([{"name": "sales", "file_name": "sales.csv"}], ${sql ? JSON.stringify(sql) : 'None'})`,
    command: () => ['query', 'sales.csv', ...(sql ? [sql] : [])],
    library: (files) => files.query({ tables, sql }),
  };
}

export const tableFeatures = (): Record<string, Feature> => ({
  'table: describe 50,000 rows': querying('revenue'),
  'table: query 50,000 rows': querying('South', QUESTION),
});
