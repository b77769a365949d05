import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { parentOf } from '../../../common/paths.js';
import { go } from '../place.js';
import { shown } from '../ui/format.js';
import { Icon } from '../ui/icon.js';
import { useObserved } from '../ui/observable.js';
import { useRights, useWorkspace } from '../workspace.js';
import { directoryOf, type Row } from './tree.js';

/** As in styles/files.css. */
const ROW_HEIGHT = 30;
const SPARE_ROWS = 10;
/** Deeper levels are indented less, to leave room for their names. */
const FULL_INDENTS = 4;

interface Props {
  rows: Row[];
  selected?: string;
  /** The folder that was chosen last, if no file was chosen since. */
  folder?: string;
  onFolder(folder: string | undefined): void;
}

/** Only the rows in sight are elements. Focus stays on the tree itself, since a row may be gone after a scroll. */
export function TreeView({ rows, selected, folder, onFolder }: Props) {
  const { tree, edits } = useWorkspace();
  const rights = useRights();
  useObserved(edits.changes);
  const box = useRef<HTMLDivElement>(null);
  const [top, setTop] = useState(0);
  const [activePath, setActivePath] = useState(selected);
  const indexOf = (path?: string) => rows.findIndex((row) => row.path === path);
  const active = Math.max(0, indexOf(activePath));

  const moveTo = (index: number) => {
    const [row, element] = [rows[index], box.current];
    if (!row || !element) return;
    setActivePath(row.path);
    const least = (index + 1) * ROW_HEIGHT - element.clientHeight;
    element.scrollTop = Math.min(index * ROW_HEIGHT, Math.max(least, element.scrollTop));
  };
  const selectedIndex = indexOf(selected);
  useLayoutEffect(() => moveTo(selectedIndex), [selected, selectedIndex >= 0]);

  const choose = (row: Row) => {
    setActivePath(row.path);
    onFolder(row.isDirectory ? row.path : undefined);
    if (row.isDirectory) tree.toggle(row.path);
    else go({ path: row.path });
  };
  const onKeyDown = (event: KeyboardEvent) => {
    const row = rows[active];
    if (!row || event.ctrlKey || event.metaKey || event.altKey) return;
    const isOpen = row.isDirectory && tree.open.has(row.path);
    const page = Math.floor((box.current?.clientHeight ?? 0) / ROW_HEIGHT);
    const byLetter = () => {
      const starts = ({ name }: Row) => name.toLowerCase().startsWith(event.key.toLowerCase());
      const next = rows.findIndex((other, index) => index > active && starts(other));
      moveTo(next >= 0 ? next : rows.findIndex(starts));
    };
    const keys: Record<string, () => unknown> = {
      ArrowDown: () => moveTo(active + 1),
      ArrowUp: () => moveTo(active - 1),
      PageDown: () => moveTo(Math.min(rows.length - 1, active + page)),
      PageUp: () => moveTo(Math.max(0, active - page)),
      Home: () => moveTo(0),
      End: () => moveTo(rows.length - 1),
      ArrowRight: () => (isOpen ? moveTo(active + 1) : row.isDirectory && choose(row)),
      ArrowLeft: () => (isOpen ? choose(row) : moveTo(indexOf(parentOf(row.path)))),
      Enter: () => choose(row),
      ' ': () => choose(row),
    };
    const action = keys[event.key] ?? (event.key.length === 1 ? byLetter : undefined);
    if (action) event.preventDefault();
    action?.();
  };

  // Only the topmost read-only row is marked, and not the rows inside it.
  const startsReadOnly = ({ path, isDirectory }: Row) =>
    (rights.isMounted(path) && !rights.isMounted(parentOf(path))) ||
    (rights.canWriteIn(parentOf(path)) && !(isDirectory ? rights.canWriteIn(path) : rights.canWrite(path)));

  const first = Math.max(0, Math.min(rows.length - 1, Math.floor(top / ROW_HEIGHT)) - SPARE_ROWS);
  const inSight = rows.slice(
    first,
    first + Math.ceil(Math.max(screen.height, innerHeight) / ROW_HEIGHT) + 2 * SPARE_ROWS,
  );
  return (
    <div
      ref={box}
      class="tree"
      role="tree"
      aria-label="Files"
      tabIndex={0}
      aria-activedescendant={inSight[active - first] && `row-${active}`}
      onKeyDown={onKeyDown}
      onScroll={(event) => setTop(event.currentTarget.scrollTop)}
    >
      <div style={{ height: `${rows.length * ROW_HEIGHT}px`, paddingTop: `${first * ROW_HEIGHT}px` }}>
        {inSight.map((row, offset) => (
          // biome-ignore lint/a11y/useKeyWithClickEvents lint/a11y/useFocusableInteractive: the tree takes the keys
          <div
            key={row.path}
            id={`row-${first + offset}`}
            role="treeitem"
            class={`${first + offset === active ? 'active' : ''} ${row.path === folder ? 'chosen' : ''}`}
            style={{ paddingLeft: `${6 + row.depth * 4 + Math.min(row.depth, FULL_INDENTS) * 10}px` }}
            title={shown(row.path)}
            data-directory={directoryOf(row)}
            aria-level={row.depth + 1}
            aria-posinset={row.position}
            aria-setsize={row.siblings}
            aria-selected={row.path === selected}
            aria-expanded={row.isDirectory ? tree.open.has(row.path) : undefined}
            onClick={() => choose(row)}
          >
            <span class="twist">
              {row.isDirectory && (tree.loading.has(row.path) ? <span class="spinner" /> : <Icon name="right" />)}
            </span>
            <Icon name={row.isDirectory ? 'folder' : 'file'} />
            <span class="clip">{shown(row.name)}</span>
            {startsReadOnly(row) && <span class="badge">read-only</span>}
            {edits.has(row.path) && row.path !== selected && <span class="badge">unsaved</span>}
            {tree.marked.has(row.path) && row.path !== selected && <span class="dot" title="Changed" />}
          </div>
        ))}
      </div>
    </div>
  );
}
