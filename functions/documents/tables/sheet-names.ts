/** As a table's `sheet`, it joins all the sheets. No sheet's own name may hold this character. */
export const ALL_SHEETS = '*';

const fold = (name: string): string => name.normalize().trim().toLowerCase();

/** Whether a table's `sheet` allows a sheet. Spreadsheets do not tell names apart by their letter case. */
export const isSheetNamed = (sheet: string, wanted: string | undefined): boolean =>
  !wanted || wanted === ALL_SHEETS || fold(sheet) === fold(wanted);
