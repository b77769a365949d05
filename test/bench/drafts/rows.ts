import { makeTree } from '../changed-tree.js';
import type { Rig } from '../rig.js';
import type { Bench } from '../search-rows.js';
import { beginRows, readRows } from './file-rows.js';
import { mergeRows } from './merge-rows.js';
import { draftSearchRows } from './search-rows.js';
import type { Site } from './site.js';
import { callRows, wayRows } from './work-rows.js';

type DraftBench = Bench & { only: RegExp; otherFiles: number };

const FEW_FILES = 100;

const openSite = async (rig: Rig, count: number): Promise<Site> => ({
  ...(await rig.tenantWith(makeTree(count))),
  size: `${count.toLocaleString('en')} files`,
});

/** What it costs to begin a draft, to read, search and write in it, and to review and merge it. */
export async function draftRows(bench: DraftBench): Promise<void> {
  const { rig, only, otherFiles } = bench;
  const few = await openSite(rig, FEW_FILES);
  const openBoth = async () => [few, await openSite(rig, otherFiles)];
  const work = { files: 500, edits: 50 };
  if (only.test('begin')) await beginRows(bench, await openBoth());
  if (only.test('read')) await readRows(bench, few);
  if (only.test('search')) await draftSearchRows(bench);
  if (only.test('merge on MinIO') || only.test('merge as on AWS')) await mergeRows(bench, await openBoth());
  if (only.test('calls')) await callRows(bench, few, work, 15);
  if (only.test('ways')) await wayRows(bench, few, work);
}

/** A draft of 2,000 changes. */
export async function draftScaleRows(bench: DraftBench): Promise<void> {
  const { rig, only } = bench;
  const site = await openSite(rig, FEW_FILES);
  const work = { files: 4000, edits: 2000 };
  if (only.test('calls')) await callRows(bench, site, work, 5);
  if (only.test('ways')) await wayRows(bench, site, work, ['directly', 'in a draft']);
}
