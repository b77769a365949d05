import { useState } from 'preact/hooks';
import { collect } from '../../../common/collect.js';
import { advising } from '../../../common/errors.js';
import { normalizePath, parentOf } from '../../../common/paths.js';
import { NAME_TAKEN } from '../files/file-actions.js';
import { newChangeSet } from '../history/change-set-ids.js';
import { currentPlace } from '../place.js';
import { Field } from '../ui/controls.js';
import { ask } from '../ui/dialogs.js';
import { shown } from '../ui/format.js';
import { useLoaded } from '../ui/loading.js';
import type { Workspace } from '../workspace.js';

const SUGGESTIONS = 500;

interface FieldsProps {
  workspace: Workspace;
  onPick(file: File | undefined): void;
}

function AttachFields({ workspace: { client, rights }, onPick }: FieldsProps) {
  const [path, setPath] = useState(currentPlace().path ?? '');
  const [isUpload, setUpload] = useState(false);
  const directory = path.endsWith('/') ? path : parentOf(path);
  const entries = useLoaded((signal) => collect(client.files.list({ directory, signal }), SUGGESTIONS), [directory]);
  const pick = (file: File | undefined) => {
    onPick(file);
    setUpload(file !== undefined);
    if (file) setPath(`attachments/${file.name}`);
  };
  return (
    <>
      <Field label={isUpload ? 'Save it as' : 'Path'} hint="The model is shown this file with your message.">
        <input
          name="path"
          list="attachable"
          required
          autocomplete="off"
          spellcheck={false}
          value={path}
          onInput={(event) => setPath(event.currentTarget.value)}
        />
      </Field>
      <datalist id="attachable">
        {entries.value?.map(({ type, path }) => (
          <option key={path} value={type === 'file' ? path : `${path}/`} />
        ))}
      </datalist>
      {rights.value.canWriteIn('') && (
        <Field label="Or upload one from this device">
          <input type="file" onChange={(event) => pick(event.currentTarget.files?.[0])} />
        </Field>
      )}
    </>
  );
}

/** Asks for one of the tenant's files, or for a new one, which it saves. `onChosen` gets its path. */
export function askForAttachment(workspace: Workspace, onChosen: (path: string) => void) {
  const { files } = workspace.client;
  let upload: File | undefined;
  const run = async (field: (name: string) => string) => {
    const path = normalizePath(field('path'));
    if (upload) {
      await files
        .write(path, upload, { overwrite: false, changeSet: newChangeSet() })
        .catch(advising('already_exists', () => NAME_TAKEN));
      workspace.changed(path);
    } else {
      const found = await files.stat(path).catch(advising('forbidden', () => `Your key may not read ${shown(path)}.`));
      if (!found) throw new Error(`There is no file ${shown(path)}.`);
    }
    onChosen(path);
  };
  const body = <AttachFields workspace={workspace} onPick={(file) => (upload = file)} />;
  return ask({ title: 'Attach a file', body, choices: [{ label: 'Attach', kind: 'primary', run }] });
}
