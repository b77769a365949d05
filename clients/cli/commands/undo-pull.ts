import { counted } from '../../../common/counted.js';
import { escapeInvisible } from '../../../common/quote.js';
import type { Invocation } from '../invocation.js';
import { note, paint } from '../output.js';
import { openLedger, saveOnExit } from '../sync/open-ledger.js';
import { putBack } from '../sync/put-back.js';
import { showFailures } from '../sync/show-report.js';
import type { Trash } from '../sync/trash.js';

/** Brings back what `pull --delete` has removed. It needs no service and no key. */
export async function undoPull(run: Invocation, trash: Trash, dryRun = false): Promise<void> {
  const { folder } = trash.sides;
  const ledger = openLedger(process.env, trash.sides);
  if (!dryRun) saveOnExit(ledger);
  const { restored, failed } = await putBack(trash, ledger, dryRun);
  showFailures(run, failed);
  const lines = restored.map((path) => paint(`restore  ${escapeInvisible(path)}`));
  run.show({ folder, restored, failed, dryRun }, lines);
  if (run.options.json) return;
  const rest = failed.length > 0 ? ` The others are still in ${trash.files}.` : '';
  note(
    dryRun ? 'A dry run: nothing was changed.' : `Put ${counted(restored.length, 'file')} back in ${folder}.${rest}`,
  );
}
