import type { CallOptions } from '../../../common/deadline.js';
import { prefixOf } from '../../../common/paths.js';
import { quote } from '../../../common/quote.js';
import type { Policy, Restriction } from '../../../common/rules/policy.js';
import { requireState } from '../../files/change-sets/records.js';
import {
  type Address,
  type Diversion,
  type KeySelection,
  type Location,
  PlainLayer,
  type Portion,
  type Source,
} from '../../files/layer.js';
import { tenantRecords } from '../../files/path-notes.js';
import { withKeys } from '../../files/scans/ocr.js';
import type { Scope } from '../../files/scope.js';
import { delegateTo, withGuard } from '../../storage/guarded-store.js';
import type { ObjectStore } from '../../storage/object-store.js';
import { withPrefix } from '../../storage/prefixed-store.js';
import type { PlannedPut } from '../../storage/presigner.js';
import { recentUnder } from '../roots.js';
import { divideDraft } from './divide.js';
import { DraftEntries } from './entries.js';
import { ENTRIES, fromDraftVersion, recordsFolder, toDraftVersion } from './layout.js';
import { joinNotes } from './notes.js';
import { requireVersions } from './put-preparer.js';
import { toDraftQuota } from './quota.js';
import type { Draft } from './resolve.js';
import { overlayDraft } from './store.js';
import { type DraftWriter, pickShown } from './writer.js';

/** The scope with a draft's changes over its files. Its sessions, change sets and jobs are the draft's own too. */
export function withDraft(below: Scope, draft: Draft): Scope {
  const { root, quota, policy, fallbackEncoding, ocr } = below;
  const entries = new DraftEntries(below.drafts as ObjectStore, draft, root?.path);
  const { store, writer } = overlayDraft(below, entries, draft.root.split('/').filter(Boolean).length);
  // A job or a turn stores a record first, so it is refused before it begins and not at its first file.
  const records = withGuard(requireState(below), () => requireVersions(below.store));
  const state = withPrefix(records, recordsFolder(draft.folder));
  const draftOcr = withKeys(ocr, (key) => `${ENTRIES}${draft.folder}/${entries.entryKey(key)}`, true);
  // What is derived from the draft's files stays in memory, so none of it outlasts a discard or joins the real cache.
  // Recognised pages are stored, but cannot be read without their file.
  const own: Source = { store: onlyWritten(store, entries), fallbackEncoding, ocr: draftOcr };
  const source: Source = { store, fallbackEncoding, ocr, parts: [below, own] };
  return {
    ...below,
    ...source,
    cache: undefined,
    state,
    // The real files change beneath a draft, so it remembers only its own change sets.
    recent: below.recent && { ...recentUnder(below.recent, `/${draft.folder}`), directories: new Map() },
    root: root && { ...root, tenantState: undefined },
    draft: { folder: draft.folder, below, notes: joinNotes(tenantRecords(below) as ObjectStore, state) },
    layer: new DraftLayer(source, own, below, entries, writer),
    policy: policy.guard(confineWrites(entries, draft.root)),
    quota: quota && toDraftQuota(quota, entries, writer),
  };
}

/** The root's own name is outside too, since its review and its merge see only what lies beneath that. */
const confineWrites =
  (draft: DraftEntries, root: string): Restriction =>
  (access, path, orWithin) =>
    access === 'write' && !draft.toTenantPath(orWithin ? prefixOf(path) : path).startsWith(prefixOf(root))
      ? `the draft belongs to the root ${quote(root)}, and changes only what lies in it`
      : undefined;

/** Reads the files that the draft has written, and no others. */
function onlyWritten(overlaid: ObjectStore, draft: DraftEntries): ObjectStore {
  return {
    ...delegateTo(overlaid),
    get: async (key, options) => pickShown({ entry: await draft.get(key, options) }),
    head: async (key, options) => pickShown({ entry: await draft.head(key, options) }),
  };
}

class DraftLayer extends PlainLayer {
  constructor(
    source: Source,
    private readonly own: Source,
    private readonly below: Scope,
    private readonly draft: DraftEntries,
    private readonly writer: DraftWriter,
  ) {
    super(source, below.root?.path);
  }

  private get address(): Address {
    return { kind: 'draft', directory: ENTRIES + this.draft.name.folder };
  }

  override async locate(key: string, versionId?: string): Promise<Location> {
    const stored = fromDraftVersion(versionId);
    if (stored === undefined) return super.locate(key, versionId);
    const { draft, address } = this;
    return { source: { store: draft.store, ocr: this.own.ocr }, address, key: draft.entryKey(key), versionId: stored };
  }

  override async divertUpload(planned: PlannedPut, options: CallOptions): Promise<Diversion> {
    const put = await this.writer.plan(planned, options);
    return { address: this.address, put, draft: this.draft.name.folder, versionPrefix: toDraftVersion('') };
  }

  override divide(range: KeySelection, policy: Policy, onGap: (note: string) => void): Promise<Portion[]> {
    const { below, own, draft } = this;
    return divideDraft({ below, own, draft }, range, policy, onGap);
  }
}
