import type { ComponentChildren } from 'preact';
import { useEffect, useLayoutEffect, useState } from 'preact/hooks';
import { Button } from '../ui/controls.js';
import { shown } from '../ui/format.js';
import { useAction } from '../ui/loading.js';
import { useObserved } from '../ui/observable.js';
import { useWindowEvent } from '../ui/window-event.js';
import { useRights, useWorkspace } from '../workspace.js';
import { save } from './saving.js';
import { type LineRange, TextArea } from './text-area.js';
import { isOwnText, type UnsavedEdit } from './unsaved-edits.js';

interface EditorProps {
  path: string;
  /** The file as it was last read. It is absent if the file has gone from under an edit. */
  saved?: UnsavedEdit;
  marked?: LineRange;
  /** Shows the text in place of the text area. */
  preview?(text: string): ComponentChildren;
}

function describeConflict(edit: UnsavedEdit, stored: UnsavedEdit | undefined): string | undefined {
  if (!stored) return 'This file was moved, deleted or replaced. Your edit is kept.';
  return edit.etag === stored.etag ? undefined : 'Someone else has changed this file since you began.';
}

export function Editor({ path, saved, marked, preview }: EditorProps) {
  const workspace = useWorkspace();
  const { edits } = workspace;
  useObserved(edits.changes);
  const canWrite = useRights().canWrite(path);
  // Stands in for `saved` between a write and the read that follows it.
  const [written, setWritten] = useState<UnsavedEdit>();
  useEffect(() => setWritten(undefined), [saved?.base]);
  const [busy, run] = useAction();
  const stored = written ?? saved;
  const edit = edits.get(path);
  const current = edit ?? stored;
  // A move, or a save that got no answer, gives the file a new ETag. That must not pass for someone else's change.
  useLayoutEffect(() => {
    if (edit && saved && edit.etag !== saved.etag && isOwnText(edit, saved.text))
      edits.keep(path, { ...saved, text: edit.text });
  }, [saved?.etag]);

  const discard = () => {
    edits.discard(path);
    workspace.changed();
  };
  const saveEdit = async () => {
    if (!edit || busy || !canWrite) return;
    const outcome = await save(workspace, path, edit, edit.etag);
    if (outcome === 'discard') discard();
    if (typeof outcome !== 'object') return;
    setWritten(outcome);
    // What was typed during the write stays, as an edit of the new version.
    edits.keep(path, { ...outcome, text: edits.get(path)?.text ?? outcome.text });
  };
  useWindowEvent('keydown', (event) => {
    if (event.key !== 's' || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    if (!busy && !document.querySelector('dialog[open]')) void run(saveEdit);
  });
  if (!current) return null;
  const warning = edit && !busy && describeConflict(edit, stored);
  return (
    <div class="editor">
      {preview?.(current.text) ?? (
        <TextArea
          label={`Contents of ${shown(path)}`}
          text={current.text}
          marked={marked}
          onInput={canWrite ? (text) => edits.keep(path, { ...current, text }) : undefined}
        />
      )}
      {edit && (
        <div class={warning ? 'note warn' : 'note'}>
          <span>{warning || 'Unsaved changes'}</span>
          <Button disabled={busy} onClick={discard}>
            Discard
          </Button>
          <Button kind="primary" disabled={busy || !canWrite} onClick={() => run(saveEdit)}>
            Save
          </Button>
        </div>
      )}
    </div>
  );
}

export function DiscardedNote({ path }: { path: string }) {
  const { edits } = useWorkspace();
  useObserved(edits.changes);
  const edit = edits.lastDiscarded(path);
  if (!edit) return null;
  return (
    <div class="note">
      <span role="status">Your changes were discarded.</span>
      <Button onClick={() => edits.keep(path, edit)}>Undo discard</Button>
    </div>
  );
}
