import type { Scope } from '../files/scope.js';
import { withDraft } from './draft/layer.js';
import type { Draft } from './draft/resolve.js';
import type { Mount } from './mount.js';
import { withMounts } from './mounts.js';
import { type Past, withPast } from './past.js';
import { withRoot } from './roots.js';

/** How one caller's view differs from the tenant's own files. */
interface LayerSettings {
  root?: string;
  /** The caller is the tenant, which looks at the root's change sets without having that root. */
  isSeenFromTop?: boolean;
  draft?: Draft;
  mounts?: Mount[];
  past?: Past;
}

/** Puts a caller's layers over the tenant's files. Nothing else makes a layer, so this is their order everywhere. */
export function stackLayers(tenant: Scope, { root, isSeenFromTop, draft, mounts = [], past }: LayerSettings): Scope {
  const bottomUp = [
    (below: Scope) => (root ? withRoot(below, root, isSeenFromTop) : below),
    (below: Scope) => (draft ? withDraft(below, draft) : below),
    // Mounts lie over the root, so that each has the same path from every root. No draft changes them.
    (below: Scope) => (mounts.length > 0 ? withMounts(below, mounts) : below),
    // The past lies on top, so it can also be put over a scope that has its other layers already.
    (below: Scope) => (past ? withPast(below, past) : below),
  ];
  return bottomUp.reduce((below, addLayer) => addLayer(below), tenant);
}
