import type { InputHTMLAttributes } from 'preact';
import { useState } from 'preact/hooks';
import { WORKSPACE_DEFAULTS } from '../../../common/contract/workspace-settings.js';
import { LIMITS } from '../../../common/limits.js';
import type { Client, TenantAnswer } from '../../typescript/index.js';
import { Copyable, Field } from '../ui/controls.js';
import { ask } from '../ui/dialogs.js';
import { Failure } from '../ui/states.js';
import { toast } from '../ui/toasts.js';
import { rewording, Warnings } from './form-words.js';
import { MountFields } from './mounts.js';
import {
  buildPatch,
  MESSAGE_LABELS,
  SETTING_LABELS,
  type TextName,
  toFormValues,
  type Values,
} from './setting-values.js';

const MODES = { '': 'Left to each chat', destructive: 'Before risky changes', writes: 'Before any change' };

function showSecret(secret: string) {
  const body = (
    <>
      <p>The receiver checks each webhook's signature with it. Copy it now: it is not shown again.</p>
      <Copyable label="Secret" text={secret} />
    </>
  );
  return ask({ title: "The webhook's secret", body, choices: [], dismiss: 'Done', wide: true });
}

interface Props {
  client: Client;
  tenant: TenantAnswer;
  onSaved(tenant: TenantAnswer): void;
}

export function Settings({ client, tenant, onSaved }: Props) {
  // A field that has not been edited follows the tenant as it is loaded again.
  const [edits, setEdits] = useState<Partial<Values>>({});
  const [saving, setSaving] = useState<{ busy?: boolean; error?: unknown }>({});
  const stored = toFormValues(tenant.settings);
  const values = { ...stored, ...edits };
  const edit = (change: Partial<Values>) => setEdits((earlier) => ({ ...earlier, ...change }));
  const save = async (event: Event) => {
    event.preventDefault();
    setSaving({ busy: true });
    try {
      const settings = buildPatch(stored, values);
      const { webhookSecret, ...saved } = await client.tenants
        .update(tenant.id, { settings })
        .catch(rewording(MESSAGE_LABELS));
      onSaved(saved);
      setEdits((latest) => (latest === edits ? {} : latest));
      setSaving({});
      toast('Settings saved.');
      if (webhookSecret) void showSecret(webhookSecret);
    } catch (error) {
      setSaving({ error });
    }
  };
  const field = (name: TextName, attributes: InputHTMLAttributes, hint?: string) => (
    <Field label={SETTING_LABELS[name]} hint={hint}>
      <input {...attributes} value={values[name]} onInput={(event) => edit({ [name]: event.currentTarget.value })} />
    </Field>
  );
  const limit = { type: 'number', min: 0, placeholder: 'No limit' } as const;
  const hasWebhook = values.webhook.trim() !== '';
  return (
    <form class="card stack" aria-label="Settings" onSubmit={save}>
      <h3>Settings</h3>
      <Warnings warnings={tenant.warnings} labels={SETTING_LABELS} />
      <div class="fields">
        {field('storageQuotaBytes', { ...limit, step: 'any', max: 2 ** 32 })}
        {field('dailyTokenBudget', limit)}
        {field('dailyOcrPages', { ...limit, placeholder: String(LIMITS.dailyOcrPages) })}
        {field('requestsPerMinute', { ...limit, min: 1 })}
        <Field label={SETTING_LABELS.approval} hint="The least that a chat runs with.">
          <select value={values.approval} onChange={(event) => edit({ approval: event.currentTarget.value })}>
            {Object.entries(MODES).map(([value, label]) => (
              <option key={value} value={value}>
                {label}
              </option>
            ))}
          </select>
        </Field>
        {field('fallbackEncoding', { placeholder: 'None' }, 'For text that is not Unicode, such as windows-1252.')}
        {field('timeZone', { placeholder: WORKSPACE_DEFAULTS.timeZone }, "Decides the diary's date.")}
        {field(
          'writeRoot',
          { placeholder: WORKSPACE_DEFAULTS.writeRoot },
          'Where the workspace tools may write. A dot means anywhere.',
        )}
        {field(
          'excludedDirectories',
          { placeholder: 'None' },
          'Names that the workspace tools refuse, between commas.',
        )}
      </div>
      <label class="row">
        <input
          type="checkbox"
          checked={values.links}
          onChange={(event) => edit({ links: event.currentTarget.checked })}
        />{' '}
        {SETTING_LABELS.links}, which give a file to anyone without a key. To switch this off ends them all.
      </label>
      <MountFields mounts={values.mounts} onEdit={(mounts) => edit({ mounts })} />
      <div class="divided">
        <h4>Webhook</h4>
        <p class="muted small">
          A signed POST for each file that is written or deleted. Any change here makes a new secret.
        </p>
      </div>
      <div class="fields halves">
        {field('webhook', { type: 'url', placeholder: 'None' })}
        {field('webhookGlob', { placeholder: 'Every file', disabled: !hasWebhook }, 'A glob, such as reports/**')}
      </div>
      <Failure error={saving.error} />
      <div class="row end">
        <button type="submit" disabled={saving.busy}>
          Save settings
        </button>
      </div>
    </form>
  );
}
