import type { RetrieveAnswer } from '../../../common/contract/retrieve.js';
import { type Corpus, tenCopiesOf } from '../corpus.js';
import { repeat } from '../report.js';
import type { Service } from '../rig.js';
import { type Bench, timeSearch } from '../search-rows.js';

const WARM_ROUNDS = 15;

/** The benchmark's word, and six more from the corpus's own text, which are mostly common ones. */
function questionFor({ corpus, word }: Bench, round: number): string {
  const body = [...corpus.values()][(round * 37) % corpus.size];
  return [word, ...(String(body).match(/\p{L}{2,}/gu) ?? []).slice(0, 6)].join(' ');
}

export async function timeRecall(bench: Bench, service: Service, round: number, mayStop = false) {
  const query = questionFor(bench, round);
  const { value, ...sample } = await bench.rig.measure(() => service.api.post('/v1/retrieve', { query }));
  const { passages, stopped } = value.json as RetrieveAnswer;
  if (value.status !== 200 || (!mayStop && (stopped || passages.length === 0))) throw new Error(value.text);
  return { ...sample, stopped, peakMib: await service.peakMib() };
}

/** Builds the index anew from the packs, in as many searches as that takes, and gives the tenant. */
async function indexed(bench: Bench, corpus: Corpus) {
  const { rig, report } = bench;
  const tenant = await rig.tenantWith(corpus);
  await rig.withService(tenant.key, async (service) => {
    for (let round = 0; round < 40 && (await timeSearch(rig, service, bench.word)).stopped; round++);
  });
  await rig.direct.purgeAll(`cache/${tenant.id}/recall/`);
  await rig.withService(tenant.key, async (service) => {
    for (let round = 1; round <= 20; round++) {
      const sample = await timeRecall(bench, service, round, true);
      report.add(`${corpus.size} files: recall, indexing, search ${round}`, [sample]);
      if (!sample.stopped) break;
    }
  });
  const inNewProcess = (round: number) => rig.withService(tenant.key, (it) => timeRecall(bench, it, round, true));
  report.add(`${corpus.size} files: recall, new process, index stored`, await repeat(bench.rounds, inNewProcess));
  return tenant;
}

/** Runs the two in turn, so that a busy machine slows both alike. The first rounds warm the process, and do not count. */
async function inTurn<A, B>(first: (round: number) => Promise<A>, second: (round: number) => Promise<B>) {
  const rounds = await repeat(WARM_ROUNDS + 3, async (round) => [await first(round), await second(round)] as const);
  return [rounds.slice(3).map(([a]) => a), rounds.slice(3).map(([, b]) => b)] as const;
}

export async function recallRows(bench: Bench): Promise<void> {
  const { rig, report, corpus, word } = bench;
  const { id, key } = await indexed(bench, corpus);
  await rig.withService(key, async (service) => {
    const [greps, recalls] = await inTurn(
      () => timeSearch(rig, service, word),
      (round) => timeRecall(bench, service, round),
    );
    const [grep, recall] = [report.add('grep, warm', greps), report.add('recall, warm', recalls)];
    const fetches = recalls.flatMap(({ requests }) => requests).filter(({ url }) => url.includes(`/files/${id}/`));
    report.hold('warm recall: time over that of a warm grep', recall.ms / grep.ms, 'at most', 2);
    report.hold('warm recall: files fetched', fetches.length, 'at most', 0);
  });
}

/** Ten copies of the corpus, against one. */
export async function recallScaleRows(bench: Bench): Promise<void> {
  const { rig, report, corpus } = bench;
  const large = tenCopiesOf(corpus);
  const start = report.figures.length;
  const [few, many] = [await indexed(bench, corpus), await indexed(bench, large)];
  const [ones, tens] = await rig.withService(few.key, (one) =>
    rig.withService(many.key, (ten) =>
      inTurn(
        (round) => timeRecall(bench, one, round),
        (round) => timeRecall(bench, ten, round, round < 2),
      ),
    ),
  );
  const one = report.add(`${corpus.size} files: recall, warm`, ones);
  const ten = report.add(`${large.size} files: recall, warm`, tens);
  report.hold('recall over ten times the files, warm: times as long', ten.ms / one.ms, 'at most', 12);
  const peak = Math.max(...report.figures.slice(start).map((figure) => figure.peakMib ?? 0));
  report.hold('recall over ten times the files: peak MiB', peak, 'at most', 768);
}
