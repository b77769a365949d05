import type { AfsError } from '../../../common/errors.js';
import { unreadable } from '../refusals.js';

export const protectedByDrm = (): AfsError =>
  unreadable('is protected by digital rights management (DRM). Upload a copy without it');

export const tooOld = (program: string, extension: string): AfsError =>
  unreadable(`is in the format of ${program} or older, which cannot be read. Save it as ${extension}`);
