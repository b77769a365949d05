import { vi } from 'vitest';
import { Grid } from '../../../functions/documents/tables/grid.js';
import { readWorkbook, type WorkbookKind } from '../../../functions/documents/tables/workbook.js';

/** Each grid with the rows that it was given, by their numbers. A stored value reads as `kind:text`. */
export async function readSheets(bytes: Uint8Array, kind: WorkbookKind, isWanted = (_: string) => true) {
  const spy = vi.spyOn(Grid.prototype, 'addRow');
  try {
    return (await readWorkbook(bytes, kind, isWanted)).map((grid) => {
      const calls = spy.mock.calls.filter((_, at) => spy.mock.contexts[at] === grid);
      const values = calls.map(([, cells]) =>
        cells.flatMap((it) => (typeof it === 'object' ? `${it.kind}:${it.text}` : (it ?? []))),
      );
      const listRowsThat = (trait: 'isHidden' | 'isBold' | 'isStruck' | 'isSum') =>
        calls.flatMap(([number, , traits]) => (traits?.[trait] ? number : []));
      return { grid, values, numbers: calls.map(([number]) => number), listRowsThat };
    });
  } finally {
    spy.mockRestore();
  }
}

export async function readFirstSheet(bytes: Uint8Array, kind: WorkbookKind = 'xlsx') {
  const [sheet] = await readSheets(bytes, kind);
  if (!sheet) throw new Error('The workbook gave no grid.');
  return sheet;
}
