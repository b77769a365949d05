import type { PageQuery } from '../../common/contract/common.js';
import type { DiscardQuery, DraftQuery } from '../../common/contract/drafts.js';
import type { CallOptions } from '../../common/deadline.js';
import type { Scope } from '../files/scope.js';
import type { WriteOptions } from '../files/write-options.js';
import { discardDraft } from './discard.js';
import { listDrafts } from './list-drafts.js';
import { type MergeOptions, mergeDraft } from './merge.js';
import { reviewDraft } from './review.js';

/** The review, merge and discard of drafts, under one caller's policy. Work within a draft needs only its layer. */
export function openDrafts(scope: Scope) {
  return {
    list: (query: PageQuery = {}) => listDrafts(scope, query),
    review: (id: string, query: DraftQuery & CallOptions = {}) => reviewDraft(scope, id, query),
    merge: (id: string, options: MergeOptions = {}) => mergeDraft(scope, id, options),
    discard: (id: string, options: DiscardQuery & WriteOptions = {}) => discardDraft(scope, id, options),
  };
}

export type Drafts = ReturnType<typeof openDrafts>;
