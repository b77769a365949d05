import writeXlsxFile from 'write-excel-file/node';

const HEADINGS = ['order', 'date', 'region', 'customer', 'product', 'units', 'price', 'revenue'];
const REGIONS = ['Central', 'East', 'North', 'South', 'West'];
const FIRST_DAY = Date.UTC(2026, 0, 1);
const DAY_MS = 86_400_000;

export const QUESTION = `SELECT region, sum(revenue) AS revenue FROM sales
WHERE date >= DATE '2026-10-01' AND date < DATE '2027-01-01' GROUP BY region ORDER BY region`;

function makeRow(index: number) {
  const [units, cents] = [1 + (index % 17), 99 + ((index * 7919) % 50_000)];
  const date = new Date(FIRST_DAY + ((index * 31) % 365) * DAY_MS).toISOString().slice(0, 10);
  const region = REGIONS[(index % 13) % REGIONS.length] as string;
  const names = [`Customer ${(index * 13) % 9973} Trading Company Limited`, `Product ${index % 499} standard pack`];
  const cells = [`SO-${1_000_000 + index}`, date, region, ...names, units, cents / 100, (units * cents) / 100];
  return { cells, date, region, cents: units * cents };
}

function writeWorkbook(rows: (string | number)[][]): Promise<Buffer> {
  const withDates = rows.map((cells, row) => cells.map((it, column) => (row > 0 && column === 1 ? new Date(it) : it)));
  return writeXlsxFile(withDates, { dateFormat: 'yyyy-mm-dd' }).toBuffer();
}

/** A sales export of eight columns and about 105 bytes a row, and the rows that answer `QUESTION`. */
export async function makeSales(rowCount: number, format: 'csv' | 'xlsx') {
  const rows: (string | number)[][] = [HEADINGS];
  const totals = new Map(REGIONS.map((region) => [region, 0]));
  for (let index = 0; index < rowCount; index++) {
    const { cells, date, region, cents } = makeRow(index);
    rows.push(cells);
    if (date >= '2026-10-01') totals.set(region, (totals.get(region) ?? 0) + cents);
  }
  const bytes = format === 'csv' ? Buffer.from(`${rows.join('\n')}\n`) : await writeWorkbook(rows);
  return { bytes, expected: [...totals].map(([region, cents]) => [region, cents / 100]) };
}
