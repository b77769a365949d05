import { ignoring, isAfsError } from '../../../common/errors.js';
import { isOnlyWrittenSince } from '../../files/lineage.js';
import type { FileState, Write } from '../../jobs/steps.js';
import { isSameVersion, type PlannedContent, READ_AHEAD, type VersionReader } from '../../jobs/version-reader.js';
import { isExecutable } from '../../storage/executable.js';
import { type MergedTexts, repeatsAddedLine, repeatsLine } from '../../text/repeated-lines.js';

/** A file as it is now. A write over it is made only while it has this `state`. */
export interface PresentFile extends PlannedContent {
  state: FileState;
}

/** Two states of a file, each with the name that it has there. `null` stands for no file. */
export interface Edit {
  base: PlannedContent | null;
  wanted: PlannedContent | null;
  /** The two are known to hold the same bytes, so neither is read. */
  isRename?: boolean;
  /** Others' lines cannot be merged with this edit, so it fits only a file that is as in one of the two states. */
  isWhole?: boolean;
  /** The content of `base` is no longer kept, so it fits only a file that is as wanted already. */
  isBaseLost?: boolean;
  /** What it is applied to is not the file of `base`, and only a file that is as wanted already will do. */
  isOfAnotherFile?: boolean;
  /** `wanted` was made from `base`, as in a draft, and is no older text that comes back. */
  isNewWork?: boolean;
}

/** The states of one file, under whichever names it has in them. */
export interface FileStates {
  now: PresentFile | null;
  /** They are applied in order. An undo has several if others wrote between the set's writes. */
  edits: Edit[];
  /** `now` is a file that took this one's place, as when an editor saves by a rename. */
  isStandIn?: boolean;
  /** The file may have another name that the merge does not reach, so an old version comes back as a branch of it. */
  mayLiveOn?: boolean;
  /** It is a conflict whatever it holds. */
  isContested?: boolean;
  /** It stays as it is, even by force. */
  isPinned?: boolean;
  /** It is removed if the merge leaves it empty. */
  goesIfEmpty?: boolean;
  /** It is a second copy, which may go only while this other file is there. */
  keptAt?: Write['keptAt'];
}

/** What becomes of one file. After a conflict, it is what force would make of it. */
export interface MergedFile {
  states: FileStates;
  /** The file that is changed, moved or removed. */
  now: PresentFile | null;
  /** Absent if there is to be no such file. */
  result?: { key: string; content: PlannedContent };
  /** The content has others' later work in it. */
  merged?: boolean;
  conflict?: boolean;
  /** A version that is needed has expired or was purged, so the file stays as it is. */
  gone?: boolean;
}

export const leaveAsItIs = (states: FileStates): MergedFile => ({
  states,
  now: states.now,
  result: states.now ? { key: states.now.key, content: states.now } : undefined,
});

/** Merges a file's name and its content, each by itself. */
export async function mergeFile(reader: VersionReader, states: FileStates): Promise<MergedFile> {
  const { edits, isContested } = states;
  if (states.isPinned) return { ...leaveAsItIs(states), conflict: isContested };
  const first = edits[0]?.base;
  const last = edits.at(-1)?.wanted ?? null;
  try {
    const merged = await mergeContent(reader, states);
    // A stand-in that has moved on and does not fit the edits is somebody else's file.
    const now = !merged && states.isStandIn && states.now?.key !== first?.key ? null : states.now;
    const key = now || merged ? mergeName(now, edits) : undefined;
    const content = merged ? merged.content : last;
    const isEmptied = states.goesIfEmpty && content?.merged?.length === 0;
    return {
      states,
      now,
      result: content && !isEmptied ? { key: key ?? last?.key ?? content.key, content } : undefined,
      merged: merged?.hasLaterWork,
      conflict: isContested || !merged || (content !== null && key === undefined),
    };
  } catch (error) {
    if (!isAfsError(error, 'not_found')) throw error;
    return { ...leaveAsItIs(states), gone: true };
  }
}

/** It gives nothing if the two sides have given the file different names. */
function mergeName(now: PresentFile | null, edits: Edit[]): string | undefined {
  let key = now?.key ?? edits[0]?.wanted?.key;
  // If a file that should go is kept for others' lines, it stays where they left it.
  if (!edits.at(-1)?.wanted) return key;
  for (const { base, wanted } of edits) {
    if (!base || !wanted || base.key === wanted.key || key === wanted.key) continue;
    if (key !== base.key) return undefined;
    key = wanted.key;
  }
  return key;
}

/** It gives nothing for a conflict, and throws `not_found` if a version that it needs is gone. */
async function mergeContent(reader: VersionReader, { now, edits }: FileStates) {
  let content: PlannedContent | null = now;
  let hasLaterWork = false;
  /** The bit that the result is to have, once others' writes may have made that another than its version's. */
  let executable: boolean | undefined;
  // A renamed file keeps its present version, which is at hand even when the one under its old name has expired.
  const isOnlyRenamed = edits.every((edit) => edit.isRename && !edit.isOfAnotherFile);
  for (const [at, { base, wanted, isRename, isWhole, isBaseLost, isOfAnotherFile, isNewWork }] of edits.entries()) {
    if (isSameVersion(content, base) && !isOfAnotherFile) {
      if (executable !== undefined && !isRename) executable = await mergeBit(reader, executable, base, wanted);
      if (!isOnlyRenamed) content = wanted;
      continue;
    }
    if (isRename && content && !isOfAnotherFile) {
      hasLaterWork ||= !(await reader.isSame(content, base).catch(ignoring('not_found')));
      continue;
    }
    if (isBaseLost) {
      if (await reader.isSame(content, wanted)) continue;
      return undefined;
    }
    reader.readAhead(edits.slice(at, at + READ_AHEAD).flatMap((edit) => [edit.wanted, edit.base]));
    await Promise.all([base, wanted].map((version) => version && reader.open(version)));
    if (content && !isOfAnotherFile)
      executable = await mergeBit(reader, executable ?? (await hasBit(reader, content)), base, wanted);
    if (!isOfAnotherFile && (await reader.isSame(content, base))) {
      content = wanted;
    } else if (!(await reader.isSame(content, wanted)) || (isOfAnotherFile && base?.key !== wanted?.key)) {
      if (!content || !base || isOfAnotherFile) return undefined;
      hasLaterWork = true;
      if (await reader.isSame(base, wanted)) continue;
      const merged: PlannedContent | undefined = isWhole
        ? undefined
        : await mergeText(reader, content, { base, wanted, isNewWork });
      if (!merged) return undefined;
      content = merged;
    }
  }
  if (content && executable !== undefined && executable !== (await hasBit(reader, content)))
    content = { ...content, executable };
  return { content, hasLaterWork };
}

/** It gives nothing if the lines cannot be merged, or if that would double one. */
function mergeText(reader: VersionReader, content: PlannedContent, edit: Edit & { base: PlannedContent }) {
  const { base, wanted, isNewWork } = edit;
  const doublesLine = async (texts: MergedTexts) =>
    isNewWork
      ? repeatsAddedLine(texts)
      : repeatsLine(texts, !isOnlyWrittenSince(await reader.readHead(content), await reader.readHead(base)));
  return reader.revert({ before: wanted, after: base }, content, doublesLine);
}

const hasBit = async (reader: VersionReader, content: PlannedContent) => isExecutable(await reader.readHead(content));

/** The executable bit is merged apart from the bytes: it stays as it is now unless the edit changes it. */
async function mergeBit(reader: VersionReader, now: boolean, base: Edit['base'], wanted: Edit['wanted']) {
  if (!base || !wanted) return undefined;
  const [from, to] = await Promise.all([hasBit(reader, base), hasBit(reader, wanted)]);
  return from === to ? now : to;
}
