import { createContext } from 'preact';
import { useContext } from 'preact/hooks';
import type { Client } from '../typescript/index.js';
import { type Me, Rights } from './files/rights.js';
import { Tree } from './files/tree.js';
import { UnsavedEdits } from './files/unsaved-edits.js';
import { Uploads } from './files/uploads.js';
import { type Loaded, useLoaded } from './ui/loading.js';
import { Observable, useObserved } from './ui/observable.js';

export interface Query {
  text: string;
  mode: 'exact' | 'ask' | 'name' | 'deleted';
  isRegex?: boolean;
}

/** One tenant's files as this tab knows them. */
export class Workspace {
  readonly tree: Tree;
  readonly rights: Observable<Rights>;
  readonly uploads: Uploads = new Uploads(this);
  /** Goes up whenever files may have changed. Views load again when it does. */
  readonly revision = new Observable(0);
  readonly edits = new UnsavedEdits();
  /** What is in the search box. It outlives the view, so that Back finds it again. */
  readonly query = new Observable<Query>({ text: '', mode: 'exact' });
  /** What is in the chat's message box. */
  readonly unsent = new Observable({ text: '', attachments: [] as string[] });
  /** A turn that the chat is asked to show. */
  readonly wantedTurn = new Observable<{ sessionId?: string; turnId: string } | undefined>(undefined);
  private jobs = 0;

  constructor(
    readonly client: Client,
    readonly me: Me,
  ) {
    this.tree = new Tree(client);
    this.rights = new Observable(new Rights(me));
  }

  /** Looks for what others have changed: files, and mounts too. If the service is down, the tree says so. */
  refresh(): void {
    this.changed();
    this.client.me().then(
      (me) => this.rights.set(new Rights(me)),
      () => {},
    );
  }

  /** Waits for work that may take several requests, and so stops halfway if the page does. */
  async job<T>(work: Promise<T>): Promise<T> {
    this.jobs++;
    return work.finally(() => this.jobs--);
  }

  get hasJob(): boolean {
    return this.jobs > 0;
  }

  /** `paths` are shown in the tree, and marked as changed. */
  changed(...paths: string[]): void {
    this.tree.refresh(paths);
    this.revision.set(this.revision.value + 1);
  }
}

export const WorkspaceContext = createContext<Workspace | undefined>(undefined);

export const useWorkspace = (): Workspace => useContext(WorkspaceContext) as Workspace;

export const useRights = (): Rights => useObserved(useWorkspace().rights);

/** As `useLoaded`, with the workspace's client. It also loads again whenever files may have changed. */
export function useFresh<T>(
  load: (client: Client, signal: AbortSignal, last?: T) => Promise<T>,
  inputs: unknown[] = [],
): Loaded<T> {
  const { client, revision } = useWorkspace();
  return useLoaded((signal, last) => load(client, signal, last), [...inputs, useObserved(revision)]);
}
