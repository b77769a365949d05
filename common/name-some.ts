/** The first few of a list, as in `a, b, c and 4 more`. */
export const nameSome = (names: string[], most = 3): string =>
  names.slice(0, most).join(', ') + (names.length > most ? ` and ${names.length - most} more` : '');
