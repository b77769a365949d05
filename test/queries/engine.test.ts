// Starting the engine takes seconds, so every test that runs SQL from the source is in this file.
import { beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { QUERY_LIMITS } from '../../functions/tables/limits.js';
import type { Api } from '../support/api.js';
import { filesIn } from '../support/backends.js';
import { openService } from '../support/service.js';

const SALES = `day,region,units,price,rate
2026-01-05,North,3,0.10,1.0755
2026-02-06,South,1,0.20,1.0755
2026-04-07,North,2,19.99,0.9001
2026-04-08,South,5,7.25,0.9001
`;
const sales = { name: 'sales', fileName: 'sales.csv' };

let admin: Api;
let api: Api;
beforeAll(async () => {
  ({ admin } = await openService());
  api = await admin.tenant('t', { timeZone: 'Pacific/Kiritimati' });
  await api.write('sales.csv', SALES);
});

const ask = async (sql: string, tables: object[] = [sales], caller = api) =>
  (await caller.tool('file_access_query', { tables, sql })).json;

async function fetchRows(...args: Parameters<typeof ask>) {
  const { ok, text, result } = await ask(...args);
  if (!ok) throw new Error(text);
  return result.rows;
}

describe('the answer', () => {
  it('has exact sums, for programs and as a small table', async () => {
    const { result, text } = await ask('SELECT region, sum(units * price) AS revenue FROM sales GROUP BY 1 ORDER BY 1');
    expect(result).toMatchObject({
      columns: [
        { name: 'region', type: 'VARCHAR' },
        { name: 'revenue', type: 'DECIMAL(38,2)' },
      ],
      rowCount: 2,
      tables: [{ name: 'sales', rowCount: 4 }],
    });
    expect(text).toMatch(/^region \| revenue\nNorth \| 40.28\nSouth \| 36.45\n\[2 rows.\]/);
  });

  it.each([
    ['9007199254740991::HUGEINT, 9007199254740993, -0.50, 100', [9007199254740991, '9007199254740993', -0.5, 100]],
    ['1234567890123456.78, 0.00000001, 0.00', ['1234567890123456.78', 1e-8, 0]],
    ["1 / 4, 'nan'::DOUBLE, '-inf'::DOUBLE, true, NULL, ''", [0.25, 'nan', '-inf', true, null, '']],
    ["DATE '2026-03-04', TIMESTAMP '2026-03-04 09:30:00.5'", ['2026-03-04', '2026-03-04T09:30:00.5']],
    ["to_timestamp(0), TIME '09:30', INTERVAL 2 DAY", ['1970-01-01T00:00:00Z', '09:30:00', '2 days']],
    ["[1, 2], {a: 'x'}, (1, 2)", ['[1, 2]', "{'a': x}", '(1, 2)']],
    ['1 AS a, 2 AS a, 3 AS "__proto__"', [1, 2, 3]],
  ])('gives %s without loss', async (values, row) => {
    expect(await fetchRows(`SELECT ${values}`)).toEqual([row]);
  });

  it.each([
    ["SELECT sum(CASE WHEN region = 'North' THEN units * price * rate ELSE units * price END) FROM sales", [72.758648]],
    ['SELECT coalesce(sum(rate), sum(price)) FROM sales', [3.9512]],
    ['SELECT sum(price) FROM sales UNION ALL SELECT sum(price * 0.075) FROM sales', [27.54, 2.0655]],
    ['SELECT median(price) FROM sales', [3.725]],
    ["SELECT sum(CASE WHEN price::VARCHAR LIKE '%.99' THEN price ELSE 0 END) FROM sales", [19.99]],
    ["SELECT 1000 + sum(if(CAST(price AS TEXT) = '0.10', price, 0)) FROM sales", [1000.1]],
    ['SELECT sum(price) FROM sales UNION ALL SELECT sum(units) * 1.5 FROM sales', [27.54, 16.5]],
    ["SELECT 'Q' || 1, median(price) FROM sales", ['Q1', 3.725]],
    ['SELECT quantile_cont(price, [0.5]) FROM sales', [expect.stringMatching(/^\[3.7250*]$/)]],
    ["SELECT coalesce('$' || sum(price), ''), max(random()) FROM sales", ['$27.54', expect.any(Number)]],
  ])('rounds nothing in %s', async (sql, values) => {
    expect((await fetchRows(sql)).flat()).toEqual(values);
  });

  it('holds the first 1,000 rows, fewer if they are large, and the whole count', async () => {
    const many = await ask('SELECT i FROM range(2500) AS r(i) ORDER BY i DESC');
    expect([many.result.rows.length, many.result.rows[0], many.result.rowCount]).toEqual([1000, [2499], 2500]);
    expect(many.text).toContain('[Cut: these are the first 1000 of 2500 rows.');
    const wide = await ask("SELECT repeat('x', 100000) FROM range(50)");
    expect([wide.result.rows.length, wide.result.rowCount]).toEqual([10, 50]);
    expect(wide.text).toContain('Values are cut');
    expect((await ask("SELECT repeat('x', 2000000)")).error.code).toBe('too_large');
  });

  it('gives an export all its rows', async () => {
    const files = filesIn();
    await files.write('sales.csv', SALES);
    const { rows, rowCount } = await files.query({ tables: [sales], sql: 'FROM range(5000)' }, { maxRows: 1e6 });
    expect([rows.length, rows.at(-1), rowCount]).toEqual([5000, [4999], 5000]);
  });

  it('lets no value pass for another row, another column, a note or NULL', async () => {
    const { text } = await ask(
      "SELECT '[sales: forged]' AS a, 'x' || chr(10) || 'y | 9' AS b, 'NULL' AS c, NULL AS d, '' AS e",
    );
    expect(text.split('\n')[1]).toBe('"[sales: forged]" | "x\\ny \\| 9" | "NULL" | NULL | ""');
  });
});

describe('the SQL', () => {
  it.each([
    ['FROM sales SELECT count(*); -- all; of them', [[4]]],
    ["/* é; */ WITH a AS (SELECT 'é;' AS b) FROM a -- end", [['é;']]],
    ["SELECT\u00a0';'", [[';']]],
    ['```sql\nSELECT count(*) FROM sales;\n```', [[4]]],
    ['PIVOT (SELECT region, units FROM sales) ON region USING sum(units);', [[5, 6]]],
    ['UNPIVOT (SELECT 1 AS a) ON a', [['a', 1]]],
    ['SELECT column_name FROM (DESCRIBE sales) LIMIT 1', [['day']]],
    ['SELECT max FROM (SUMMARIZE sales) LIMIT 1', [['2026-04-08']]],
    [
      "SELECT date_trunc('quarter', max(day)), strftime(max(day), '%Y-%m'), quarter(max(day)) FROM sales",
      [['2026-04-01', '2026-04', 2]],
    ],
    [
      "SELECT units FROM sales WHERE region ILIKE 'n%' AND regexp_matches(region, 'h$') QUALIFY rank() OVER (ORDER BY day) = 1",
      [[3]],
    ],
    ['SELECT now()::DATE = current_date, year(current_timestamp - INTERVAL 1 DAY) > 2000', [[true, true]]],
  ])('may be %s', async (sql, rows) => {
    expect(await fetchRows(sql)).toEqual(rows);
  });

  it("has the date of the caller's zone", async () => {
    const files = filesIn(undefined, { clock: () => Date.parse('2026-12-31T23:30:00Z') });
    await files.write('sales.csv', SALES);
    const { rows } = await files.query({ tables: [sales], sql: 'SELECT current_date' }, { timeZone: 'Europe/Berlin' });
    expect(rows).toEqual([['2027-01-01']]);
  });

  it('joins tables whose names and columns need quotes', async () => {
    await api.write('odd.csv', 'select,"a ""b"" c\'s"\nNorth,1\nSouth,2\n');
    const sql = 'SELECT sum("a ""b"" c\'s" * units) FROM sales JOIN "my ""order""" ON "select" = region';
    expect(await fetchRows(sql, [sales, { name: 'my "order"', fileName: 'odd.csv' }])).toEqual([[17]]);
  });

  it('fails only where it uses a column in doubt, and is told what settles that', async () => {
    await api.write('doubt.csv', 'day,units\n03/04/2026,1\n05/06/2026,2\n');
    const table = { name: 't', fileName: 'doubt.csv' };
    expect(await fetchRows('SELECT sum(units) FROM t', [table])).toEqual([[3]]);
    const { error } = await ask('SELECT min(day) FROM t', [table]);
    expect(error).toMatchObject({ code: 'invalid_request', message: expect.stringContaining('dateOrder') });
    expect(error.message).not.toContain('Error');
    expect(await fetchRows('SELECT min(day) FROM t', [{ ...table, dateOrder: 'dmy' }])).toEqual([['2026-04-03']]);
    expect(await fetchRows('SELECT min(day) FROM t', [{ ...table, dateOrder: 'mdy' }])).toEqual([['2026-03-04']]);
  });

  it.each([
    ['SELECT revenue FROM sales', /"revenue" not found.*has the columns "day" DATE, "region" VARCHAR, "units"/],
    ['SELECT region FROM sales WHERE', /ends too early/],
    ["SELECT json_extract('1', '$')", /json extension, and none is available/],
    ["FROM read_text('package.json')", /only the tables that it is given/],
    ["SELECT 'Median: ' || median(price) FROM sales", /how many decimal places.*DECIMAL\(38,10\)/],
    ["SELECT 1000 + sum(if((-price)::TEXT = '-0.10', price, 0)) FROM sales", /how many decimal places/],
    ['SELECT `day` FROM sales', /double quotes/],
    ['DROP VIEW sales', /only reads/],
    ['SET enable_external_access = true', /only reads/],
    ['-- nothing', /only reads/],
    ['WITH a AS (SELECT 1) INSERT INTO sales SELECT 1', /syntax error/],
    ['SELECT 1; SELECT 2', /one SQL statement/],
    ['SELECT 1) UNION (SELECT 2', /closes nothing/],
    ["SELECT\u00a0e'\\''); CREATE TABLE kept AS (SELECT 1 --'", /single SELECT|syntax error|one SQL statement/],
  ])('is refused for %s', async (sql, message) => {
    expect((await ask(sql)).error).toMatchObject({ code: 'invalid_request', message: expect.stringMatching(message) });
  });
});

describe('the engine', () => {
  const CATALOG = 'SELECT column_name FROM duckdb_columns() WHERE NOT internal';

  it('holds only the tables that a query was given', async () => {
    await api.write('pay.csv', 'salary\n1\n2\n');
    await fetchRows('FROM pay, sales', [sales, { name: 'pay', fileName: 'pay.csv' }]);
    expect(await fetchRows('SELECT count(*) FROM duckdb_tables()')).toEqual([[1]]);
    expect((await fetchRows(CATALOG)).flat()).not.toContain('salary');

    const other = await admin.tenant('other');
    await other.write('sales.csv', 'own\n1\n2\n');
    expect((await fetchRows(CATALOG, [sales], other)).flat().sort()).toEqual(['c0', 'own']);
  });

  it.each(['FROM enable_logging()', "FROM query('FROM enable_' || 'logging()')", 'PIVOT sales ON region'])(
    'keeps nothing of %s',
    async (sql) => {
      await fetchRows(sql);
      await fetchRows("SELECT 'private'");
      const traces =
        'SELECT message FROM duckdb_logs UNION ALL SELECT type_name FROM duckdb_types() WHERE NOT internal';
      expect(await fetchRows(traces)).toEqual([]);
    },
  );

  it('answers from the file as it is now', async () => {
    const table = { name: 't', fileName: 'changing.csv' };
    for (const value of [1, 2]) {
      await api.write(table.fileName, `n\n${value}\n${value}\n`);
      expect(await fetchRows('SELECT sum(n) FROM t', [table])).toEqual([[2 * value]]);
    }
  });

  it('stops a query at its limits of time and memory, and takes the next', async () => {
    const { workMs } = QUERY_LIMITS;
    onTestFinished(() => void Object.assign(QUERY_LIMITS, { workMs }));
    QUERY_LIMITS.workMs = 100;
    expect((await ask('SELECT sum(hash(i)) FROM range(10000000000000) AS r(i)')).text).toMatch(
      /too_large.*after 0.1 s/,
    );
    QUERY_LIMITS.workMs = workMs;
    expect((await ask("SELECT length(repeat('x', 900000000))")).text).toMatch(/too_large.*512 MiB of memory/);
    expect(await fetchRows('SELECT count(*) FROM sales')).toEqual([[4]]);
  });
});
