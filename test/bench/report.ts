export interface SeenRequest {
  method: string;
  url: string;
  start: number;
  end: number;
}

export interface Sample {
  ms: number;
  requests: SeenRequest[];
  peakMib?: number;
}

export interface Figure {
  name: string;
  /** The median. The requests are those of that sample. */
  ms: number;
  spread: [least: number, most: number];
  samples: number;
  requests: SeenRequest[];
  peakMib?: number;
}

/** List prices in us-east-1, in dollars for a million. Deletes are free. */
const S3_DEAR = 5;
const S3_CHEAP = 0.4;
const GATEWAY = 3.5;
const INVOCATIONS = 0.2;
/** For a million milliseconds of the default function, at $0.0000133334 a second for each GiB on Arm. */
const LAMBDA_MS = 0.0133334 * (1769 / 1024);

const kindOf = ({ method, url }: SeenRequest): string =>
  method === 'GET' && /[?&](list-type=|versions)/.test(url) ? 'LIST' : method;

const dollarsPerMillion = (requests: SeenRequest[]): number =>
  requests
    .map(kindOf)
    .reduce((sum, kind) => sum + (/LIST|PUT|POST/.test(kind) ? S3_DEAR : kind === 'DELETE' ? 0 : S3_CHEAP), 0);

/** The longest chain of requests in which each began after the one before had ended. */
export function roundTrips(requests: SeenRequest[]): number {
  let count = 0;
  let free = 0;
  for (const { start, end } of requests.toSorted((a, b) => a.end - b.end)) {
    if (start < free) continue;
    count++;
    free = end;
  }
  return count;
}

/** A request that runs for over a second reads its tenant's record again, which depends on the machine alone. */
export const dataRequests = ({ requests }: Figure): SeenRequest[] =>
  requests.filter(({ url }) => !url.includes('/control/'));

function tally(requests: SeenRequest[]): string {
  const kinds = requests.map(kindOf).sort();
  return [...new Set(kinds)].map((kind) => `${kinds.filter((it) => it === kind).length} ${kind}`).join(', ');
}

export const table = (head: string[], rows: unknown[][]): string =>
  [head, head.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ')} |`).join('\n');

const shown = (ms: number): string => ms.toFixed(ms < 100 ? 1 : 0);

/** The figures of one run, and the bars that they are held to. */
export class Report {
  readonly figures: Figure[] = [];
  /** Tables that a group has laid out itself. */
  readonly tables: string[] = [];
  private readonly bars: [what: string, measured: string, bar: string, verdict: 'met' | 'MISSED'][] = [];

  add(name: string, samples: Sample[]): Figure {
    const sorted = samples.toSorted((a, b) => a.ms - b.ms);
    const { ms, requests } = sorted[sorted.length >> 1] as Sample;
    const peaks = samples.flatMap((sample) => sample.peakMib ?? []);
    const figure: Figure = {
      name,
      ms,
      spread: [sorted[0]?.ms ?? ms, sorted.at(-1)?.ms ?? ms],
      samples: samples.length,
      requests,
      peakMib: peaks.length > 0 ? Math.max(...peaks) : undefined,
    };
    this.figures.push(figure);
    console.error(`${name}: ${shown(ms)} ms`);
    return figure;
  }

  hold(what: string, measured: number, side: 'at least' | 'at most', bar: number): void {
    const met = side === 'at least' ? measured >= bar : measured <= bar;
    this.bars.push([what, String(Number(measured.toFixed(2))), `${side} ${bar}`, met ? 'met' : 'MISSED']);
  }

  get allMet(): boolean {
    return this.bars.every((bar) => bar[3] === 'met');
  }

  toString(): string {
    const rows = this.figures.map(({ name, ms, spread, samples, requests, peakMib }) => [
      name,
      shown(ms),
      samples > 1 ? `${spread.map(shown).join('-')} (${samples})` : '(1)',
      tally(requests),
      peakMib?.toFixed(0) ?? '',
      dollarsPerMillion(requests).toFixed(2),
      // It holds for a row that is one request to the service.
      (dollarsPerMillion(requests) + GATEWAY + INVOCATIONS + ms * LAMBDA_MS).toFixed(2),
    ]);
    const head = ['', 'Median ms', 'Range (runs)', 'S3 requests', 'Peak MiB', 'S3 $ a million', 'AWS $ a million'];
    return [table(head, rows), ...this.tables, table(['', 'Measured', 'Bar', ''], this.bars)].join('\n\n');
  }
}

/** Runs each piece of work once a round, so that all meet the same noise, and adds a row for each. */
export async function addInTurns<Name extends string>(
  report: Report,
  rounds: number,
  works: Record<Name, (round: number) => Promise<Sample>>,
): Promise<Record<Name, Figure>> {
  const runs = (Object.keys(works) as Name[]).map((name) => ({ name, samples: [] as Sample[] }));
  for (let round = 0; round < rounds; round++) {
    for (const { name, samples } of round % 2 ? runs.toReversed() : runs) samples.push(await works[name](round));
  }
  const figures = runs.map(({ name, samples }) => [name, report.add(name, samples)]);
  return Object.fromEntries(figures);
}

export async function repeat<T>(times: number, work: (round: number) => Promise<T>): Promise<T[]> {
  const results: T[] = [];
  for (let round = 0; round < times; round++) results.push(await work(round));
  return results;
}
