// A PDF may limit where an object shows, as it does for a figure that was cropped or a box that scrolls.
import { type Matrix, readPoint } from './drawing.js';
import { type Box, boxAround, intersect } from './geometry.js';
import type { Pdf } from './pdfium.js';

/** A rounded rectangle has about ten segments. Other paths are passed over, so what they clip counts as shown. */
const MOST = { paths: 4, segments: 12 };

/** Narrows `frame` to the boxes around an object's clipping paths, which `outer` takes to the page. */
export function clipFrame(pdf: Pdf, handle: number, outer: Matrix, frame: Box): Box {
  const { engine } = pdf;
  const clip = engine._FPDFPageObj_GetClipPath(handle);
  const paths = Math.min(engine._FPDFClipPath_CountPaths(clip), MOST.paths);
  let clipped = frame;
  for (let path = 0; path < paths; path++) {
    const length = engine._FPDFClipPath_CountPathSegments(clip, path);
    if (length < 1 || length > MOST.segments) continue;
    const box = boxAround(
      Array.from({ length }, (_, at) => readPoint(pdf, engine._FPDFClipPath_GetPathSegment(clip, path, at), outer)),
    );
    clipped = intersect(clipped, box);
  }
  return clipped;
}
