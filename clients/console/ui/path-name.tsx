import { baseName, parentOf } from '../../../common/paths.js';
import { shown } from './format.js';

/** A path on one line. Where it is too long, its folders give way before its file's name does. */
export const PathName = ({ path }: { path: string }) => (
  <span class="path" title={shown(path)}>
    {parentOf(path) && <span class="clip folders">{shown(parentOf(path))}</span>}
    <span class="clip name">
      {parentOf(path) && <span class="folders">/</span>}
      {shown(baseName(path))}
    </span>
  </span>
);
