import { expect, test } from 'vitest';
import { SEED, seededRandom } from '../support/random.js';
import { ask } from './ask.js';
import { makeRandomTable } from './random-table.js';

const TABLES = Number(process.env.AFS_TEST_TABLES ?? 150);
const SQL = `SELECT region, count(*), count(amount), (sum(amount) * 100)::BIGINT, sum(units),
  string_agg("date" || code || product, '|' ORDER BY "date" || code || product) FROM t GROUP BY region ORDER BY region`;

test(`a table gives the same exact sums in every form in which it is saved (seed ${SEED})`, async () => {
  const random = seededRandom(SEED);
  for (let round = 0; round < TABLES; round++) {
    const { sales, content, shown } = makeRandomTable(random);
    const expected = [...new Set(sales.map(({ region }) => region))].sort().map((region) => {
      const own = sales.filter((it) => it.region === region);
      const amounts = own.flatMap(({ cents }) => cents ?? []);
      const sum = (values: number[]) => values.reduce((a, b) => a + b);
      const keys = own.map(({ date, code, product }) => date + code + product).sort();
      return [region, own.length, amounts.length, sum(amounts), sum(own.map(({ units }) => units)), keys.join('|')];
    });
    const { rows, text, notes } = await ask(content, SQL);
    expect(rows, `Table ${round}: ${shown}\n${notes ?? text}`).toEqual(expected);
  }
});
