import { ancestorsOf, isNameable } from '../../../common/paths.js';
import { nameSpare } from '../../../common/rules/spare-names.js';
import { ANY_STATE, type Step, type Write } from '../../jobs/steps.js';
import type { PlannedFile } from './merge-trees.js';

/*
 * Orders a merge's writes so that all content has a name at every moment. A name is deleted or written over only after
 * its content has been put where it goes, and a file comes back only after those in its way have gone.
 *
 * If a set moved `a` over `b`, the undo first puts `a`, and then the old `b`. If it swapped the two, each would wait for
 * the other. Then both get a spare copy first, which is deleted last.
 */

/** Gives each key a phase after those of the keys that it waits for. Keys that wait in a circle get none. */
function assignPhases(waits: Map<string, string[]>): Map<string, number> {
  const waiters = new Map([...waits.keys()].map((key) => [key, [] as string[]]));
  for (const [key, others] of waits) for (const other of others) waiters.get(other)?.push(key);
  const left = new Map([...waits].map(([key, others]) => [key, others.length]));
  const phases = new Map([...left].flatMap(([key, count]) => (count === 0 ? [[key, 1] as [string, number]] : [])));
  for (const [key, phase] of phases) {
    for (const waiter of waiters.get(key) ?? []) {
      left.set(waiter, (left.get(waiter) ?? 0) - 1);
      if (left.get(waiter) === 0) phases.set(waiter, phase + 1);
    }
  }
  return phases;
}

export function orderSteps(files: PlannedFile[]): Step[] {
  const writes = new Map(files.flatMap((file) => (file.source || file.action === 'delete' ? [[file.key, file]] : [])));
  /** For a name whose content moves, the file that it becomes. */
  const goesTo = new Map(files.flatMap((file) => (file.movedFrom === undefined ? [] : [[file.movedFrom, file]])));
  const spares = new Map<string, string | undefined>();
  /** The file in which this one's content lives on. For the copy of a half-made move, that is wherever its source goes. */
  const findDestination = (file: PlannedFile): PlannedFile | undefined => {
    const ofSource = file.keptAt && goesTo.get(file.keptAt.key);
    return goesTo.get(file.key) ?? (ofSource === file ? undefined : ofSource);
  };
  const listPrerequisites = (file: PlannedFile): string[] => {
    const { key, inTheWay = [] } = file;
    const destination = spares.has(key) ? undefined : findDestination(file);
    return [...inTheWay, ...(destination ? [destination.key] : [])].filter((other) => writes.has(other));
  };
  const order = () => assignPhases(new Map([...writes].map(([key, file]) => [key, listPrerequisites(file)])));
  let phases = order();
  for (const [key, { over }] of writes) {
    if (!over || phases.has(key) || !goesTo.get(key)?.source) continue;
    // It must not lie in a directory whose name a file is about to take. A name with no room for the suffix gets no spare.
    const spare = nameSpare(key, ancestorsOf(key).find((ancestor) => writes.has(ancestor)) ?? key);
    spares.set(key, isNameable(spare) ? spare : undefined);
  }
  phases = spares.size > 0 ? order() : phases;
  const last = [...phases.values()].reduce((most, phase) => Math.max(most, phase), 0) + 1;

  const keptAtOf = (file: PlannedFile): Write['keptAt'] => {
    const { key } = file;
    const destination = findDestination(file);
    // A source that the merge itself changes or removes has been judged by the plan.
    const keptAt = file.keptAt && writes.has(file.keptAt.key) ? undefined : file.keptAt;
    const spare = spares.get(key);
    if (spares.has(key)) return spare === undefined ? undefined : { key: spare };
    return destination
      ? { key: destination.key, etag: destination.source ? undefined : destination.over?.etag }
      : keptAt;
  };
  const toWrite = (file: PlannedFile): Write => ({
    key: file.key,
    over: file.over,
    reverts: file.reverts,
    keptAt: keptAtOf(file),
  });
  /** The delete of a name whose content moves shares a step with the put that moves it. */
  const isPaired = (file?: PlannedFile): file is PlannedFile =>
    file?.action === 'delete' && !spares.has(file.key) && goesTo.get(file.key)?.source !== undefined;
  const inTheWay = new Set(files.flatMap((file) => file.inTheWay ?? []));

  const steps = [...writes.values()].flatMap((file): Step[] => {
    const { key, source, movedFrom, movedVersion, mayLiveOn, size = 0 } = file;
    const phase = phases.get(key) ?? last;
    if (!source) return isPaired(file) ? [] : [{ phase: inTheWay.has(key) ? phase : last, delete: toWrite(file) }];
    const left = writes.get(movedFrom ?? '');
    const removal = isPaired(left) && goesTo.get(left.key) === file ? toWrite(left) : undefined;
    const put = { ...toWrite(file), movedFrom, mayLiveOn, source, size };
    return [removal ? { phase, put, delete: removal } : { phase, put: { ...put, movedVersion } }];
  });
  for (const [key, spare] of spares) {
    if (spare === undefined) continue;
    const sourceState = writes.get(key)?.over ?? undefined;
    const source = { key, versionId: sourceState?.base && (sourceState.base.versionId ?? 'null') };
    steps.push(
      { phase: 0, spareOf: key, put: { key: spare, over: null, source, sourceState, size: sourceState?.size ?? 0 } },
      {
        phase: last,
        spareOf: key,
        delete: { key: spare, over: ANY_STATE, keptAt: { key: goesTo.get(key)?.key ?? key } },
      },
    );
  }
  return steps.sort((a, b) => (a.phase ?? 0) - (b.phase ?? 0));
}
