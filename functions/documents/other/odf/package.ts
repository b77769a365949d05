// An OpenDocument file is a ZIP with its text in `content.xml`, its named styles and headers in `styles.xml`, and a
// folder for each chart or formula.
import { OfficePackage } from '../../office/package.js';
import { attribute, child } from '../../office/xml.js';
import { passwordProtected } from '../../refusals.js';

const MANIFEST = 'META-INF/manifest.xml';

/** `objects` has the kind of each embedded document, such as `chart`, by its folder. */
export async function openOdf(bytes: Buffer): Promise<{ file: OfficePackage; objects: Map<string, string> }> {
  const file = await OfficePackage.open(bytes);
  const objects = new Map<string, string>();
  for (const entry of await file.elements(file.has(MANIFEST) ? [MANIFEST] : [], 'file-entry')) {
    if (child(entry, 'encryption-data')) throw passwordProtected();
    const kind = /opendocument\.(\w+)$/.exec(attribute(entry, 'media-type') ?? '')?.[1];
    const folder = nameFolder(attribute(entry, 'full-path'));
    if (kind && folder && file.has(`${folder}/content.xml`)) objects.set(folder, kind);
  }
  return { file, objects };
}

export const nameFolder = (address = ''): string => address.replace(/^\.\/|\/$/g, '');
