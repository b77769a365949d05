import { useState } from 'preact/hooks';
import type { KeyRequest } from '../../../common/contract/tenants.js';
import { Field } from '../ui/controls.js';
import { count, shown } from '../ui/format.js';
import { listIn } from './form-words.js';

const DAY_SECONDS = 86_400;
const MAX_DAYS = 36_500;

export const KEY_LABELS = {
  name: 'Name',
  root: 'Root folder',
  read: 'May read',
  write: 'May write',
  readOnly: 'May read but not change',
  deny: 'May never touch',
  expiresIn: 'Expires after (days)',
};

export function readKeyForm(field: (name: string) => string): KeyRequest {
  const globs = (name: string) => (field(name) ? listIn(field(name), '\n') : undefined);
  return {
    name: field('name') || undefined,
    root: field('root') || undefined,
    read: globs('read'),
    write: field('writesNothing') ? [] : globs('write'),
    deny: globs('deny'),
    readOnly: globs('readOnly'),
    expiresIn: Number(field('expiresIn')) * DAY_SECONDS || undefined,
  };
}

/** What a key can do, in sentences. */
export function describeRights(key: KeyRequest): string[] {
  const { root: given = '', draft, read, write, deny = [], readOnly = [] } = key;
  // A root such as "." is the top itself, and confines nothing.
  const root = /[^./\\]/.test(given) && given;
  const matching = (globs: string[]) => `what matches ${globs.join(' or ')}`;
  const reach = (globs?: string[]) =>
    globs ? (globs.length > 0 ? `only ${matching(globs)}` : 'nothing') : `every file${root ? ' there' : ''}`;
  const isPrivileged = !root && !draft && !read && !write && deny.length + readOnly.length === 0;
  const sentences = [
    draft && `Is held to the draft ${draft}: its changes wait there until someone else merges them.`,
    root && `Sees only the folder ${root}, as its top, and the tenant's mounts.`,
    read || write
      ? `Reads ${reach(read && [...read, ...readOnly])}. Changes ${reach(write)}.`
      : `Reads and changes ${reach()}.`,
    readOnly.length > 0 && `Never changes ${matching(readOnly)}.`,
    deny.length > 0 && `Never sees or changes ${matching(deny)}.`,
    isPrivileged && "Can also purge files for good, and read everyone's chats.",
  ];
  return sentences.flatMap((sentence) => (sentence ? [shown(sentence)] : []));
}

export function KeyFields() {
  const [request, setRequest] = useState<KeyRequest>({});
  const follow = ({ target }: Event) => {
    const fields = new FormData((target as HTMLInputElement).form ?? undefined);
    setRequest(readKeyForm((name) => String(fields.get(name) ?? '').trim()));
  };
  const globs = (name: 'read' | 'write' | 'readOnly' | 'deny', placeholder: string, hint?: string) => (
    <Field label={KEY_LABELS[name]} hint={hint}>
      <textarea name={name} rows={2} spellcheck={false} placeholder={placeholder} />
    </Field>
  );
  const { expiresIn } = request;
  return (
    <div class="stack" onInput={follow}>
      <div class="fields">
        <Field label={KEY_LABELS.name}>
          <input name="name" maxLength={200} autocomplete="off" placeholder="Reporting agent" />
        </Field>
        <Field label={KEY_LABELS.expiresIn}>
          <input type="number" name="expiresIn" min={1} max={MAX_DAYS} placeholder="Never" />
        </Field>
      </div>
      <Field label={KEY_LABELS.root} hint="The key sees this folder as the top. The rules below start from there.">
        <input name="root" autocomplete="off" spellcheck={false} placeholder="The whole tenant" />
      </Field>
      <div class="fields">
        {globs('read', 'Everything', 'One glob a line, such as reports/**')}
        {globs('write', 'Everything')}
        {globs('readOnly', 'Nothing')}
        {globs('deny', 'Nothing')}
      </div>
      <label class="row">
        <input type="checkbox" name="writesNothing" /> Read-only, whatever “{KEY_LABELS.write}” says
      </label>
      <p class="note" role="status">
        <span>
          <strong>This key: </strong>
          {describeRights(request).join(' ')}{' '}
          {expiresIn ? `Expires after ${count(expiresIn / DAY_SECONDS, 'day')}.` : 'Works until it is revoked.'}
        </span>
      </p>
    </div>
  );
}
