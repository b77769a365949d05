import type { WriteAnswer } from '../../common/contract/files.js';
import { AfsError, ignoring, isAfsError } from '../../common/errors.js';
import { LIMITS } from '../../common/limits.js';
import { quote } from '../../common/quote.js';
import { checkText } from '../../common/validate.js';
import { readAll } from '../storage/bodies.js';
import { overwriteAttributes } from '../storage/executable.js';
import { checkSize, type HeadOptions, type StoredObject } from '../storage/object-store.js';
import { adaptLineEnds, type Edited, usualLineEnd } from '../text/lines.js';
import { outgrownError } from '../text/replace.js';
import { type Current, commitDelete, commitWrite, type NewContent } from './commit.js';
import { type Decoding, decodeFile } from './decode-file.js';
import { missingFileError } from './near-names.js';
import { admit, type Scope, type Target } from './scope.js';
import { readForGuards, refuseDocument } from './views/guard.js';
import { checkSourceOverwrite, guardSourceAppend, guardSourceEdit, type SourceGuard } from './views/source-guard.js';
import type { Conditions, WriteOptions } from './write-options.js';

export interface PutFileOptions extends WriteOptions, Conditions {
  /** `false` makes the write an atomic create. */
  overwrite?: boolean;
  /** Sets or clears the executable bit. By default a file keeps the one that it has, and a new file has none. */
  executable?: boolean;
  /** Refuse to replace a document or an image. A tool sets it, since a model may write back the text that it read. */
  keepDocuments?: boolean;
}

/** Enough of a file's start to tell a document from text. */
const SNIFFED_BYTES = 8192;

export const existsError = (path: string): AfsError =>
  new AfsError(
    'already_exists',
    `The file ${quote(path)} already exists and was left alone. To replace it, set overwrite to true.`,
  );

/** A condition that names an ETag tests a guess at the file's content, so it takes the right to read. */
export function admitWrite(scope: Scope, path: string, { ifMatch = [], ifNoneMatch = [] }: Conditions): Target {
  const target = admit(scope, path, 'write');
  if ([...ifMatch, ...ifNoneMatch].some((etag) => etag !== '*') && !scope.policy.allows('read', target.path)) {
    throw new AfsError(
      'forbidden',
      `This key may not read ${quote(target.path)}, so it cannot test its ETag. Leave the condition out, or give *.`,
    );
  }
  return target;
}

export function checkConditions(path: string, current: { etag: string } | null, conditions: Conditions): void {
  const matches = (etags: string[]) => current !== null && (etags.includes('*') || etags.includes(current.etag));
  if (conditions.ifMatch && !matches(conditions.ifMatch)) {
    const state = current ? 'has changed since that ETag' : 'does not exist';
    throw new AfsError('precondition_failed', `The file ${quote(path)} ${state}. Read it again before you change it.`);
  }
  if (conditions.ifNoneMatch && matches(conditions.ifNoneMatch)) {
    throw new AfsError(
      'precondition_failed',
      `The file ${quote(path)} already exists. To replace it, leave out If-None-Match.`,
    );
  }
}

/** Why a file takes no text tells of its content, so only a caller who may read it learns the reason. */
const hidingContent =
  (scope: Scope, { path }: Target) =>
  (error: unknown): never => {
    if (scope.policy.allows('read', path) || !isAfsError(error, 'too_large', 'unsupported_encoding')) throw error;
    throw new AfsError(
      'forbidden',
      `The text cannot be written to ${quote(path)}, and this key may not read the file. Write to another.`,
    );
  };

export function writeFile(scope: Scope, path: string, content: string | Uint8Array, options: PutFileOptions) {
  const target = admitWrite(scope, path, options);
  const body = content instanceof Uint8Array ? content : encodeNew(content);
  const keepDocument = async (start: StoredObject) => {
    const old = await readForGuards(scope.store, start, options);
    refuseDocument(start.key, old);
    checkSourceOverwrite(start.key, old, body);
  };
  const change = async (current: Current | null) => {
    checkConditions(target.path, current, options);
    if (current && options.overwrite === false) throw existsError(target.path);
    if (current?.body instanceof Uint8Array)
      await keepDocument({ ...current, body: current.body }).catch(hidingContent(scope, target));
    return { body, attributes: overwriteAttributes(current, options.executable) };
  };
  const readStart = (key: string, call: HeadOptions) =>
    scope.store.get(key, { ...call, range: { start: 0, end: SNIFFED_BYTES } });
  const read = options.keepDocuments ? readStart : undefined;
  return commitWrite(scope, target, { kind: 'overwrite', change, read, isRebuildable: true }, options);
}

export interface EditReport extends Edited {
  before: string;
}

export interface RewriteOptions extends WriteOptions, Decoding {
  /**
   * Is told what the edit makes of a file that exists, again after each conflict. The tools pass it and programs do not,
   * so it also says that the edit was aimed at the file's view.
   */
  onEdit?(report: EditReport): void;
}

export type Edit = (text: string) => string | Edited;

/** Adds text in the file's own encoding and line ends, and makes the file if there is none. */
export function appendText(scope: Scope, path: string, content: string, options: RewriteOptions): Promise<WriteAnswer> {
  const target = admit(scope, path, 'write');
  const fresh = encodeNew(content);
  // What is reported of an edit tells of the file's content.
  const mayRead = scope.policy.allows('read', target.path);
  const append = (text: string): Edited => {
    const lineEnd = usualLineEnd(text);
    const lineStarts = /^[\r\n]/.test(content) ? [] : [text.length];
    return { text: text + adaptLineEnds(content, () => lineEnd), lineStarts };
  };
  const change = async (current: Current | null) => {
    if (!current) return { body: fresh };
    const told = { ...options, onEdit: mayRead ? options.onEdit : undefined };
    return rewrite(scope, current, append, told, options.onEdit && guardSourceAppend);
  };
  const plan = { kind: 'append', read: textReader(scope), change, isRebuildable: true } as const;
  return commitWrite(decodingAs(scope, options), target, plan, options).catch(hidingContent(scope, target));
}

export interface EditOptions extends RewriteOptions {
  /** The text to start from if there is no file. Without it, a missing file is `not_found`. */
  initial?: string;
}

/** Applies `edit` to the file's text atomically. It runs again after each conflict. */
export function editText(scope: Scope, path: string, edit: Edit, options: EditOptions) {
  // An edit's refusals tell what the file holds, so it takes the right to read as well.
  const target = admit(scope, path, 'write', 'read');
  const change = async (current: Current | null) => {
    if (current) return rewrite(scope, current, edit, options, options.onEdit && guardSourceEdit);
    if (options.initial === undefined) throw await missingFileError(scope, target.path, options);
    return { body: encodeNew(apply(edit, options.initial).text) };
  };
  const plan = { kind: 'edit', read: textReader(scope), change, isRebuildable: true } as const;
  return commitWrite(decodingAs(scope, options), target, plan, options);
}

export async function deleteFile(scope: Scope, path: string, options: WriteOptions & Conditions): Promise<boolean> {
  const target = admitWrite(scope, path, options);
  const approve = (current: Current) => {
    checkConditions(target.path, current, options);
    return true;
  };
  const deleted = await commitDelete(scope, target, { approve, isRebuildable: true }, options);
  if (!deleted) checkConditions(target.path, null, options);
  return deleted;
}

/** Of a file that is too large it gives the head, in which a repeat can still find its write. `rewrite` refuses it. */
const textReader =
  ({ store }: Scope) =>
  async (key: string, call: HeadOptions): Promise<Current | null> => {
    const read = () => store.get(key, { ...call, maxBytes: LIMITS.textFileBytes });
    const file = await read().catch(ignoring('too_large'));
    if (file !== undefined) return file;
    const head = await store.head(key, call);
    // It may have been replaced by a smaller one in between.
    return head && head.size <= LIMITS.textFileBytes ? read() : head;
  };

function encodeNew(text: string): Uint8Array {
  checkText(text, 'content');
  if (Buffer.byteLength(text) > LIMITS.textFileBytes) throw outgrownError();
  return Buffer.from(text);
}

/** Lets the diff that is shown for approval read the file as the edit did. */
const decodingAs = (scope: Scope, { encoding }: Decoding): Scope =>
  encoding ? { ...scope, fallbackEncoding: encoding } : scope;

function apply(edit: Edit, text: string): Edited {
  const edited = edit(text);
  return typeof edited === 'string' ? { text: edited } : edited;
}

async function rewrite(
  scope: Scope,
  current: Current,
  edit: Edit,
  options: RewriteOptions,
  guard?: SourceGuard,
): Promise<NewContent> {
  checkSize(current.size, LIMITS.textFileBytes);
  const bytes = await readAll(current.body ?? new Uint8Array());
  const file = await decodeFile(current.key, bytes, options, scope.fallbackEncoding);
  const run = () => apply(edit, file.text);
  const edited = guard ? guard({ path: current.key, bytes, text: file.text }, run) : run();
  const body = file.encode(edited.text);
  if (body.length > LIMITS.textFileBytes) throw outgrownError();
  options.onEdit?.({ ...edited, before: file.text });
  return { body, attributes: current.attributes };
}
