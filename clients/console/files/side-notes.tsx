// What stands under the tree: the actions for the chosen folder, and the edits that are not saved.
import { linkTo } from '../place.js';
import { IconButton } from '../ui/controls.js';
import { Icon } from '../ui/icon.js';
import { useAction } from '../ui/loading.js';
import { useObserved } from '../ui/observable.js';
import { PathName } from '../ui/path-name.js';
import { useRights, useWorkspace } from '../workspace.js';
import { copy, deleteFolder, move } from './jobs.js';

export function FolderBar({ folder, onClose }: { folder: string; onClose(): void }) {
  const workspace = useWorkspace();
  const rights = useRights();
  const [busy, run] = useAction();
  return (
    <section class="folder-bar row flush" aria-label="Chosen folder">
      <Icon name="folder" />
      <PathName path={folder} />
      {rights.canWriteIn('') && (
        <IconButton icon="copy" label="Copy the folder" onClick={() => copy(workspace, folder, 'folder')} />
      )}
      {rights.canWriteIn(folder) && (
        <>
          <IconButton
            icon="pencil"
            label="Rename or move the folder"
            onClick={() => move(workspace, folder, 'folder')}
          />
          <IconButton
            icon="trash"
            label="Delete the folder"
            disabled={busy}
            onClick={() => run(() => deleteFolder(workspace, folder))}
          />
        </>
      )}
      <IconButton icon="close" label="Choose no folder" onClick={onClose} />
    </section>
  );
}

/** An edit can be reached from here even when its file has left the tree. */
export function UnsavedEditList({ open }: { open?: string }) {
  const { edits } = useWorkspace();
  useObserved(edits.changes);
  const paths = edits.paths.filter((path) => path !== open);
  if (paths.length === 0) return null;
  return (
    <nav class="tray" aria-label="Unsaved edits">
      <strong>Unsaved edits</strong>
      {paths.map((path) => (
        <a key={path} class="unsaved" href={linkTo({ path })}>
          <PathName path={path} />
        </a>
      ))}
    </nav>
  );
}
