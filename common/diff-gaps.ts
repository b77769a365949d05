// The sentences that say what a diff leaves out. A file cannot forge one, since each of its lines follows a sign.

export const DIFF_IS_CUT = '[The diff is cut here. Download both versions to see the rest.]';

/** A script can also be a valid PDF, whose text shows nothing of what the script does. */
export const DIFF_OF_DISGUISED_DOCUMENT =
  'The file is a document, though its name does not say so. Only its text is compared.';

/** Whether a change may hold more than its diff shows. Every sentence that stands for a diff starts with "No diff". */
export const isPartialDiff = (diff: string): boolean =>
  diff
    .split('\n')
    .some((line) => line.startsWith('No diff') || [DIFF_IS_CUT, DIFF_OF_DISGUISED_DOCUMENT].includes(line));
