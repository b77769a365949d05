import type { PutMode } from './object-store.js';

/** One put, fixed in everything but its bytes. */
export interface PlannedPut {
  key: string;
  size: number;
  mode: PutMode;
  metadata: Record<string, string>;
  attributes?: Record<string, string>;
}

export interface PlannedGet {
  key: string;
  versionId?: string;
  /** The answer's Content-Disposition, if it is to name the file. */
  disposition?: string;
}

/** Makes URLs that go straight to storage. Whoever holds one can make that request, and no other, until it expires. */
export interface Presigner {
  put(plan: PlannedPut, seconds: number): Promise<{ url: string; headers: Record<string, string> }>;
  get(plan: PlannedGet, seconds: number): Promise<string>;
}
