import type { WriteAnswer } from '../../../../common/contract/files.js';
import { PURPOSES, type Purpose, type WorkspaceSettings } from '../../../../common/contract/workspace-settings.js';
import { AfsError, isAfsError } from '../../../../common/errors.js';
import { baseName, normalizeDirectory, normalizePath, parentOf, prefixOf } from '../../../../common/paths.js';
import { quote } from '../../../../common/quote.js';
import { type Clock, systemClock } from '../../../core/clock.js';
import type { Files } from '../../../file-api/files.js';
import type { FileView } from '../../../files/views/view.js';
import type { RewriteOptions } from '../../../files/writes.js';
import { refuseDocumentName } from '../../document-names.js';
import { checkNewName } from '../../new-names.js';
import type { ToolContext } from '../../tool.js';

interface WorkspaceOptions extends WorkspaceSettings {
  /** The absolute paths that stand for the workspace's root. */
  roots: string[];
  clock?: Clock;
}

export interface Place {
  path?: string;
  purpose?: Purpose;
}

/** What stands for the root in an absolute path, where there is no real folder. */
export const HOSTED_ROOT = '/workspace';

const STAMP = '<timestamp>';
const STAMP_PATTERN = /^\d{8}_\d{6}_\d{3}$/;
const MAX_STAMP_TRIES = 500;

/** Files that can be read everywhere and written in one zone, with a usual place for each purpose. */
export class Workspace {
  /** With the write root and the excluded directories in its policy. */
  readonly files: Files;
  readonly writeRoot: string;

  constructor(
    files: Files,
    private readonly options: WorkspaceOptions,
  ) {
    this.writeRoot = normalizeDirectory(options.writeRoot);
    const excluded = new Set(options.excludedDirectories.map((name) => name.toLowerCase()));
    this.files = files.restrict((access, path) => {
      const name = path.split('/').find((segment) => excluded.has(segment.toLowerCase()));
      if (name !== undefined) return `${quote(name)} is an excluded directory`;
      const outside = access === 'write' && !path.startsWith(prefixOf(this.writeRoot));
      return outside
        ? `only files inside ${quote(`${this.writeRoot}/`)} can be written, such as ${quote(prefixOf(this.writeRoot) + baseName(path))}`
        : undefined;
    }, excluded.size > 0);
  }

  /** The path for a purpose at a time. A directory's ends in `/`. */
  pathFor(purpose: Purpose, now = (this.options.clock ?? systemClock)()): string {
    const parts = new Intl.DateTimeFormat('en-CA', {
      timeZone: this.options.timeZone,
      hourCycle: 'h23',
      year: 'numeric',
      ...Object.fromEntries(['month', 'day', 'hour', 'minute', 'second'].map((unit) => [unit, '2-digit'])),
    }).formatToParts(now);
    const join = (separator: string, ...types: string[]) =>
      types.map((type) => parts.find((part) => part.type === type)?.value).join(separator);
    const stamp = `${join('', 'year', 'month', 'day')}_${join('', 'hour', 'minute', 'second')}_${String(now % 1000).padStart(3, '0')}`;
    return this.templateFor(purpose)
      .replaceAll('YYYY-MM-DD', join('-', 'year', 'month', 'day'))
      .replaceAll(STAMP, stamp);
  }

  /** The directory that holds all of a purpose's files, whatever their dates. */
  directoryFor(purpose: Purpose): string {
    return parentOf(this.templateFor(purpose).split(/YYYY-MM-DD|<timestamp>/)[0] ?? '');
  }

  /** A file's view, or the names in a directory, one a line. */
  async read(
    place: Place,
    context: ToolContext,
  ): Promise<Pick<FileView, 'image'> & { path: string; content: string; names?: string[] }> {
    const given = this.isStamped(place)
      ? await this.newestStamped(place.purpose, context)
      : this.resolve(place, context);
    const path = normalizeDirectory(given);
    const view = path === '' || given.endsWith('/') ? null : await this.readUnlessOnlyDirectory(given, context);
    if (view) return { path, content: view.text, image: view.image };

    const names: string[] = [];
    for await (const entry of this.files.entries({ directory: given, namesOnly: true, signal: context.signal })) {
      names.push(baseName(entry.path) + (entry.type === 'directory' ? '/' : ''));
    }
    if (names.length > 0 || (await this.files.directoryExists(given, context)))
      return { path, content: names.join('\n'), names };
    this.files.policy.require('read', path);
    throw await this.files.missing(path, context);
  }

  async write(
    content: string,
    place: Place & { append?: boolean },
    context: ToolContext & RewriteOptions,
  ): Promise<WriteAnswer> {
    if (this.isStamped(place)) return this.writeStamped(content, place.purpose, context);
    const path = this.resolve(place, context);
    if (!place.path && path.endsWith('/')) {
      throw new AfsError(
        'invalid_request',
        `That purpose stands for the directory ${quote(path)}. Give the path of a file in it.`,
      );
    }
    refuseDocumentName(path, content);
    await checkNewName(this.files, path, context);
    if (place.append) return this.files.append(path, content, context);
    return this.files.write(path, content, { ...context, keepDocuments: true });
  }

  edit(path: string, oldText: string, newText: string, context: RewriteOptions): Promise<{ path: string }> {
    return this.files.replace(this.relative(path), { oldText, newText }, context);
  }

  /** A key may be allowed what is inside a directory, and not a file of the directory's name. */
  private async readUnlessOnlyDirectory(path: string, context: ToolContext): Promise<FileView | null> {
    return this.files.policy.allows('read', normalizePath(path)) ? this.files.view(path, context) : null;
  }

  private resolve({ path, purpose }: Place, { now }: ToolContext): string {
    if (path) return this.relative(path);
    if (purpose) return this.pathFor(purpose, now);
    if (path === '') return '';
    throw new AfsError('invalid_request', `Give a path, or one of these purposes: ${PURPOSES.join(', ')}.`);
  }

  private relative(path: string): string {
    const slashed = path.replace(/[\\/]+/g, '/');
    if (!/^(\/|[a-z]:\/)/i.test(slashed)) return slashed;
    for (const root of this.options.roots.map((given) => given.replace(/[\\/]+/g, '/').replace(/\/?$/, '/'))) {
      if (`${slashed}/`.startsWith(root)) return slashed.slice(root.length);
    }
    throw new AfsError(
      'forbidden',
      `${quote(path)} is outside the workspace. Give a path that is relative to its root.`,
    );
  }

  private templateFor(purpose: Purpose): string {
    return prefixOf(this.writeRoot) + this.options.purposes[purpose];
  }

  private isStamped(place: Place): place is { purpose: Purpose } {
    return !place.path && place.purpose !== undefined && this.templateFor(place.purpose).includes(STAMP);
  }

  /** Two writes in one millisecond must not share a file, so the later one takes the next free stamp. */
  private async writeStamped(content: string, purpose: Purpose, context: ToolContext): Promise<WriteAnswer> {
    const now = context.now ?? (this.options.clock ?? systemClock)();
    for (let step = 0; ; step++) {
      try {
        return await this.files.write(this.pathFor(purpose, now + step), content, { ...context, overwrite: false });
      } catch (error) {
        if (!isAfsError(error, 'already_exists') || step === MAX_STAMP_TRIES) throw error;
      }
    }
  }

  private async newestStamped(purpose: Purpose, { signal }: ToolContext): Promise<string> {
    const undated = (text: string) => text.replace(/\d{4}-\d\d-\d\d/g, 'YYYY-MM-DD');
    const [start = '', end = ''] = undated(this.templateFor(purpose)).split(STAMP);
    const directory = this.directoryFor(purpose);
    let newest: string | undefined;
    for await (const { path } of this.files.entries({ directory, recursive: true, namesOnly: true, signal })) {
      const name = undated(path);
      const stamp = name.slice(start.length, name.length - end.length);
      if (name.startsWith(start) && name.endsWith(end) && STAMP_PATTERN.test(stamp)) newest = path;
    }
    if (newest === undefined)
      throw new AfsError('not_found', `Nothing has been written for the purpose ${quote(purpose)} yet.`);
    return newest;
  }
}
