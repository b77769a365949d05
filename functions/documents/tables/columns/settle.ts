// `1,234` and `03/04/2026` can each be read in two ways. This says which holds for a column, or that nothing tells.
import { type Cells, describeCell } from './column.js';

export interface Question<Answer> {
  /** The table's argument that answers it. */
  argument: 'dateOrder' | 'decimal';
  given?: Answer;
  /** What the table's other columns agree on. */
  proven?: Answer;
  /** What holds if nothing in the table tells. */
  usual?: Answer;
  /** As in `may be 3 April or 4 March`. */
  readings: string;
  /** As in `"dmy" or "mdy"`. */
  choices: string;
}

export type Settled<Answer> = { answer: Answer; reason: string; doubt?: undefined } | { doubt: string };

/** The one answer that all of some columns' cells prove. */
export function findAgreed<Answer>(proofs: Map<Answer, number>[]): Answer | undefined {
  const answers = new Set(proofs.flatMap((it) => [...it.keys()]));
  return answers.size === 1 ? [...answers][0] : undefined;
}

/** `open` is a cell that can be read both ways, and `proofs` has a cell for each answer that the column itself proves. */
export function settle<Answer extends string>(
  cells: Cells,
  open: number,
  proofs: Map<Answer, number>,
  { argument, given, proven, usual, readings, choices }: Question<Answer>,
): Settled<Answer> {
  const [first, second] = [...proofs];
  const unclear = `${describeCell(cells, open)} ${readings}`;
  if (first && second) {
    if (given) return { answer: given, reason: `by ${argument}, though its cells use both ways` };
    const both = `${describeCell(cells, first[1])} and ${describeCell(cells, second[1])}`;
    return {
      doubt: `${unclear}, and the column has both ${both}. Mend the file, or give the table ${argument} ${choices}.`,
    };
  }
  if (first && given && first[0] !== given) {
    return {
      doubt: `${describeCell(cells, first[1])} does not fit ${argument} "${given}". Give "${first[0]}", or leave it out.`,
    };
  }
  if (first) return { answer: first[0], reason: `as ${describeCell(cells, first[1])} shows` };
  if (given) return { answer: given, reason: `by ${argument}` };
  if (proven) return { answer: proven, reason: 'as other columns show' };
  if (usual) return { answer: usual, reason: `as is usual (${argument} can change that)` };
  return { doubt: `${unclear}. Give the table ${argument} ${choices}; ask the user if you cannot tell.` };
}
