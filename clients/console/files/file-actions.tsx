import type { VNode } from 'preact';
import { isAfsError } from '../../../common/errors.js';
import { LIMITS } from '../../../common/limits.js';
import { baseName, normalizePath, prefixOf } from '../../../common/paths.js';
import type { FileInfo } from '../../typescript/index.js';
import { newChangeSet } from '../history/change-set-ids.js';
import { undo } from '../history/undo.js';
import { go } from '../place.js';
import { Field } from '../ui/controls.js';
import { ask } from '../ui/dialogs.js';
import { shown } from '../ui/format.js';
import { toast } from '../ui/toasts.js';
import type { Workspace } from '../workspace.js';

export const NAME_TAKEN = 'A file of that name exists. Choose another name.';

export function askForPath(
  title: string,
  label: string,
  initial: string,
  run: (path: string) => Promise<void>,
  below?: VNode,
) {
  const body = (
    <>
      <Field label="Path" hint="Folders in the path are made as needed.">
        <input
          name="path"
          required
          autocomplete="off"
          spellcheck={false}
          defaultValue={initial}
          onFocus={({ currentTarget: input }) =>
            input.setSelectionRange(input.value.lastIndexOf('/') + 1, input.value.length)
          }
        />
      </Field>
      {below}
    </>
  );
  return ask({ title, body, choices: [{ label, kind: 'primary', run: (field) => run(normalizePath(field('path'))) }] });
}

export function offerUndo(workspace: Workspace, text: string, changeSet: string): void {
  workspace.changed();
  toast(text, { label: 'Undo', run: () => undo(workspace, changeSet) });
}

export function createFile(workspace: Workspace, directory: string) {
  return askForPath('New file', 'Create', prefixOf(directory), async (path) => {
    if (await workspace.client.files.stat(path)) throw new Error(NAME_TAKEN);
    await workspace.client.files.write(path, '', { overwrite: false, changeSet: newChangeSet() });
    workspace.changed(path);
    go({ path });
  });
}

export function deleteFile(workspace: Workspace, path: string, { etag }: FileInfo) {
  let ifMatch = etag;
  const run = async () => {
    const changeSet = newChangeSet();
    await workspace.client.files.delete(path, { ifMatch, changeSet }).catch(async (error) => {
      if (!isAfsError(error, 'precondition_failed')) throw error;
      ifMatch = (await workspace.client.files.stat(path))?.etag ?? ifMatch;
      workspace.changed();
      throw new Error(
        'Someone else has changed this file since you opened it. Press Delete again to delete it anyway.',
      );
    });
    workspace.edits.discard(path);
    go({});
    offerUndo(workspace, `Deleted ${shown(baseName(path))}.`, changeSet);
  };
  const body = (
    <p>
      You can bring it back from History for as long as its versions are kept.
      {workspace.edits.has(path) && <strong> Your unsaved changes to it will be lost.</strong>}
    </p>
  );
  return ask({ title: `Delete ${shown(baseName(path))}?`, body, choices: [{ label: 'Delete', kind: 'danger', run }] });
}

/** A large file goes from storage straight to disk. Either way its type is one that no browser runs. */
export async function download({ client }: Workspace, path: string, size: number, version?: string): Promise<void> {
  const link = Object.assign(document.createElement('a'), { download: baseName(path) });
  if (size > LIMITS.requestBodyBytes) {
    link.href = (await client.files.downloadUrl(path, { version })).url;
  } else {
    const { bytes } = await client.files.read(path, { version });
    link.href = URL.createObjectURL(new Blob([bytes], { type: 'application/octet-stream' }));
    setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
  }
  link.click();
}
