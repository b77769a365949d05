// Reads the values that a workbook stores, where its text has those that it shows. Each format loads on first use.
import { type FillGrids, GridFiller } from '../grids/grid-filler.js';
import { Placeholders } from '../grids/placeholders.js';
import { reportAsDamage } from '../office/outcome.js';
import { Grid } from './grid.js';

export type WorkbookKind = 'xlsx' | 'xls' | 'xlsb' | 'ods';

const FORMATS: Record<WorkbookKind, { name: string; load(): Promise<FillGrids> }> = {
  xlsx: { name: 'an Excel file', load: async () => (await import('../grids/xlsx.js')).fillFromXlsx },
  xls: { name: 'an Excel file', load: async () => (await import('../grids/binary.js')).fillFromXls },
  xlsb: { name: 'an Excel file', load: async () => (await import('../grids/binary.js')).fillFromXlsb },
  ods: { name: 'an OpenDocument file', load: async () => (await import('../grids/ods.js')).fillFromOds },
};

/**
 * Gives a grid for each worksheet, in order. That of an unwanted sheet is empty, and a sheet that is one chart has none.
 * A refusal lacks the file's name, which `addFileName` adds.
 */
export async function readWorkbook(
  bytes: Uint8Array,
  kind: WorkbookKind,
  isWanted: (sheet: string) => boolean,
): Promise<Grid[]> {
  const fill = await FORMATS[kind].load();
  const placeholders = new Placeholders();
  const unordered = new Set<string | undefined>();
  const read = async (isRead: typeof isWanted) => {
    const fillers: GridFiller[] = [];
    const startSheet = (name: string, isHidden: boolean) => {
      fillers.push(new GridFiller(new Grid(name, isHidden), unordered.has(name)));
      return isRead(name) ? fillers.at(-1) : undefined;
    };
    await fill(Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length), startSheet, placeholders);
    for (const filler of fillers) {
      filler.finish();
      if (filler.isOutOfOrder) unordered.add(filler.grid.sheet);
    }
    return fillers.map(({ grid }) => grid);
  };
  try {
    const grids = await read(isWanted);
    if (placeholders.dependsOnOtherSheets) await read((name) => !isWanted(name));
    if (!placeholders.hasMisjudged && unordered.size === 0) return grids;
    // A row cannot be changed once it is in a grid, so the few files that need that are read a second time.
    grids.length = 0;
    return await read(isWanted);
  } catch (error) {
    return reportAsDamage(FORMATS[kind].name)(error);
  }
}
