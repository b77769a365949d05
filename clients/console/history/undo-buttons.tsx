import type { RefObject } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import { isAfsError } from '../../../common/errors.js';
import type { ChangeSet } from '../../typescript/index.js';
import { DeliberateButton } from '../ui/deliberate-button.js';
import { Icon } from '../ui/icon.js';
import { useAction } from '../ui/loading.js';
import { Failure } from '../ui/states.js';
import { useFresh, useRights, useWorkspace } from '../workspace.js';
import { type Direction, undo } from './undo.js';

export const UNDONE = { all: 'Undone', part: 'Partly undone' };

function useInSight(element: RefObject<Element | null>): boolean {
  const [isInSight, setInSight] = useState(false);
  useEffect(() => {
    const observer = new IntersectionObserver((entries) => setInSight(entries.at(-1)?.isIntersecting ?? false));
    if (element.current) observer.observe(element.current);
    return () => observer.disconnect();
  }, []);
  return isInSight;
}

/**
 * Shows how much of a change set is undone, with Undo and Redo. It loads only once in view, since a long chat has many.
 */
export function UndoButtons({ id }: { id: string }) {
  const workspace = useWorkspace();
  const mayWrite = useRights().canWriteIn('');
  const element = useRef<HTMLDivElement>(null);
  const isInSight = useInSight(element);
  const loaded = useFresh<ChangeSet | undefined>(
    async (client, signal, last) =>
      isInSight ? client.history.changeSet(id, { diffs: false, limit: 1, signal }) : last,
    [isInSight],
  );
  const [busy, run] = useAction();
  const { undone, toUndo, toRedo } = loaded.value ?? {};
  const button = (direction: Direction, label: string) => (
    <DeliberateButton action={label} disabled={busy} onClick={() => run(() => undo(workspace, id, direction))}>
      <Icon name={direction === 'Undo' ? 'undo' : 'refresh'} /> {label}
    </DeliberateButton>
  );
  return (
    <div ref={element} class="row tight end undo-buttons">
      {isAfsError(loaded.error, 'not_found') ? (
        <span class="muted small">Too old to undo</span>
      ) : (
        <Failure error={loaded.error && 'Whether it is undone could not be read.'} retry={loaded.reload} />
      )}
      {undone && <span class="badge">{UNDONE[undone]}</span>}
      {mayWrite && toRedo && button('Redo', 'Redo')}
      {mayWrite && toUndo && button('Undo', undone ? 'Undo the rest' : 'Undo')}
    </div>
  );
}
