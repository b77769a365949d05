export const PURPOSES = ['memory', 'diary', 'saved', 'prompt', 'conversation'] as const;

export type Purpose = (typeof PURPOSES)[number];

/** How the `workspace` tools lay out a tenant's files. */
export interface WorkspaceSettings {
  /** The one directory that may be written. `""` is the whole workspace. */
  writeRoot: string;
  /** Names that are refused at any depth. */
  excludedDirectories: string[];
  /** An IANA name. It decides which day it is. */
  timeZone: string;
  /** Paths under the write root. `YYYY-MM-DD` and `<timestamp>` are filled in; a closing `/` makes a directory. */
  purposes: Record<Purpose, string>;
}

export const WORKSPACE_DEFAULTS: WorkspaceSettings = {
  writeRoot: 'memory_bench',
  excludedDirectories: ['.git', 'node_modules', '__pycache__', '.venv', 'venv'],
  timeZone: 'UTC',
  purposes: {
    memory: 'server/memory/MEMORY.md',
    diary: 'data/diary/YYYY-MM-DD.md',
    saved: 'data/saved/saved_<timestamp>.md',
    prompt: 'server/prompts/',
    conversation: 'data/conversations/YYYY-MM-DD.json',
  },
};

export type WorkspaceOverrides = Partial<Omit<WorkspaceSettings, 'purposes'>> & {
  purposes?: Partial<Record<Purpose, string>>;
};

export function workspaceSettings(given: WorkspaceOverrides): WorkspaceSettings {
  return {
    writeRoot: given.writeRoot ?? WORKSPACE_DEFAULTS.writeRoot,
    excludedDirectories: given.excludedDirectories ?? WORKSPACE_DEFAULTS.excludedDirectories,
    timeZone: given.timeZone ?? WORKSPACE_DEFAULTS.timeZone,
    purposes: { ...WORKSPACE_DEFAULTS.purposes, ...given.purposes },
  };
}
