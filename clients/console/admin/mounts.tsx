import type { MountSetting } from '../../../common/contract/tenants.js';
import { Button, Field, IconButton, once } from '../ui/controls.js';
import { Icon } from '../ui/icon.js';

const MAX_MOUNTS = 8;

export function MountFields({ mounts, onEdit }: { mounts: MountSetting[]; onEdit(mounts: MountSetting[]): void }) {
  const row = (mount: MountSetting, at: number) => {
    const field = (name: 'tenant' | 'directory' | 'path', label: string, placeholder?: string) => (
      <Field label={label}>
        <input
          required={name !== 'directory'}
          autocomplete="off"
          spellcheck={false}
          placeholder={placeholder}
          value={mount[name] ?? ''}
          onInput={(event) => onEdit(mounts.with(at, { ...mount, [name]: event.currentTarget.value }))}
        />
      </Field>
    );
    return (
      <fieldset key={at} class="mount" aria-label={`Mount ${at + 1}`}>
        {field('tenant', 'From tenant')}
        {field('directory', 'Its folder', 'All its files')}
        {field('path', 'Shown here as')}
        {mount.closed !== undefined && (
          <label class="row">
            <span class="badge deleted">Closed</span>
            <input
              type="checkbox"
              checked={!mount.closed}
              onChange={(event) => onEdit(mounts.with(at, { ...mount, closed: !event.currentTarget.checked }))}
            />
            Open it again
          </label>
        )}
        <IconButton
          icon="trash"
          label={`Remove mount ${at + 1}`}
          onClick={once(() => onEdit(mounts.toSpliced(at, 1)))}
        />
      </fieldset>
    );
  };
  return (
    <>
      <div class="row divided">
        <div class="grow">
          <h4>Mounts</h4>
          <p class="muted small">Folders of other tenants, which this one can read and not change.</p>
        </div>
        <Button disabled={mounts.length >= MAX_MOUNTS} onClick={() => onEdit([...mounts, { path: '', tenant: '' }])}>
          <Icon name="plus" /> Add a mount
        </Button>
      </div>
      {mounts.map(row)}
    </>
  );
}
