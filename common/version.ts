/** The same as in package.json, which a bundle cannot read. */
export const VERSION = '0.3.0';
