import { useEffect, useRef, useState } from 'preact/hooks';
import { parentOf } from '../../../common/paths.js';
import type { Place } from '../place.js';
import { Button, IconButton } from '../ui/controls.js';
import { shown } from '../ui/format.js';
import { Icon } from '../ui/icon.js';
import { useObserved } from '../ui/observable.js';
import { Empty, Failure, Loading } from '../ui/states.js';
import { toastError } from '../ui/toasts.js';
import { useRights, useWorkspace } from '../workspace.js';
import { createFile } from './file-actions.js';
import { FileView } from './file-view.js';
import { chosenFiles, droppedFiles, type Picked } from './picked-files.js';
import { isSearching, SearchBox, SearchResults } from './search-box.js';
import { FolderBar, UnsavedEditList } from './side-notes.js';
import { TreeView } from './tree-view.js';
import { UploadTray } from './upload-tray.js';

const nameOf = (directory: string) => shown(directory) || 'the top folder';

export function FilesView({ place }: { place: Place }) {
  const workspace = useWorkspace();
  const rights = useRights();
  const { rows, error } = useObserved(workspace.tree.state);
  const query = useObserved(workspace.query);
  const [chosenFolder, setFolder] = useState<string>();
  const [dropTarget, setDropTarget] = useState<string>();
  const picker = useRef<HTMLInputElement>(null);
  const { path } = place;
  useEffect(() => workspace.refresh(), []);
  useEffect(() => void (path && workspace.tree.reveal(path)), [path]);
  const showsTree = !isSearching(query);
  const folder = showsTree ? rows?.find((row) => row.isDirectory && row.path === chosenFolder)?.path : undefined;
  const directory = folder ?? parentOf(path ?? '');

  const upload = (target: string, picked: Promise<Picked[]>) =>
    picked.then((files) => workspace.uploads.add(target, files), toastError);
  const targetOf = ({ target, dataTransfer }: DragEvent) =>
    dataTransfer?.types.includes('Files')
      ? ((target as Element).closest<HTMLElement>('[data-directory]')?.dataset.directory ?? '')
      : undefined;
  const refusal = (target: string) =>
    rights.canWriteIn(target) ? undefined : `Nothing can go into ${nameOf(target)}: ${rights.whyReadOnly(target)}.`;
  const dropZone = {
    onDragOver: (event: DragEvent) => setDropTarget(targetOf(event)),
    onDragLeave: () => setDropTarget(undefined),
    onDrop: (event: DragEvent) => {
      const target = targetOf(event);
      setDropTarget(undefined);
      if (target === undefined || !event.dataTransfer) return;
      if (refusal(target)) toastError(refusal(target));
      else void upload(target, droppedFiles(event.dataTransfer));
    },
  };
  const create = () => createFile(workspace, directory);
  const pick = (what: 'files' | 'folder') => () => {
    if (picker.current) picker.current.webkitdirectory = what === 'folder';
    picker.current?.click();
  };
  const canAdd = rights.canWriteIn(directory);
  const into = directory && ` to ${shown(directory)}`;

  return (
    <div class={path ? 'split has-detail' : 'split'} {...dropZone}>
      <div class="side">
        <div class="bar">
          <h2 class="grow">Files</h2>
          {canAdd && (
            <>
              <IconButton icon="plus" label="New file" onClick={create} />
              <IconButton icon="upload" label={`Upload files${into}`} onClick={pick('files')} />
              <IconButton icon="folder-up" label={`Upload a folder${into}`} onClick={pick('folder')} />
            </>
          )}
          <IconButton icon="refresh" label="Refresh" onClick={() => workspace.refresh()} />
          <input
            ref={picker}
            type="file"
            multiple
            hidden
            onChange={({ currentTarget }) => {
              void upload(directory, chosenFiles(currentTarget.files));
              currentTarget.value = '';
            }}
          />
        </div>
        <SearchBox />
        <Failure error={error} retry={() => workspace.refresh()} />
        {!showsTree && <SearchResults query={query} />}
        {showsTree && !rows && !error && <Loading />}
        {showsTree && rows?.length === 0 && <p class="muted padded">No files yet.</p>}
        {showsTree && !!rows?.length && <TreeView rows={rows} selected={path} folder={folder} onFolder={setFolder} />}
        {folder && <FolderBar folder={folder} onClose={() => setFolder(undefined)} />}
        <UnsavedEditList open={path} />
        <UploadTray />
      </div>
      {path ? (
        <FileView key={path} path={path} place={place} />
      ) : (
        <div class="detail" data-directory={directory}>
          {canAdd ? (
            <Empty icon="folder" title={rows?.length === 0 ? 'Add your first file' : 'Choose a file'}>
              <p>Drop files or folders here, or ask the agent to write something.</p>
              <div class="row">
                <Button kind="primary" onClick={pick('files')}>
                  <Icon name="upload" /> Upload
                </Button>
                <Button onClick={create}>Create a file</Button>
              </div>
            </Empty>
          ) : (
            <Empty icon="lock" title="Choose a file">
              <p>You can read and search these files, but not change them.</p>
            </Empty>
          )}
        </div>
      )}
      {dropTarget !== undefined && (
        <div class="drop-hint">
          <span>{refusal(dropTarget) ?? `Drop to upload to ${nameOf(dropTarget)}`}</span>
        </div>
      )}
    </div>
  );
}
