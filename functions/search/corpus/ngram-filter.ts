/*
 * A Bloom filter of a text's 4-grams (each run of four bytes), without regard to ASCII case. It can tell that a literal
 * is surely not in the text, which spares decompressing it. Packs store these, so a change here changes their format.
 */

const GRAM = 4;
const TEXT_BYTES_PER_FILTER_BYTE = 24;

/** Setting bit 5 of each byte folds case. It also joins a few other bytes, which only lets more through. */
const hashToBit = (gram: number, bits: number): number =>
  Math.floor(((Math.imul(gram | 0x20202020, 0x9e3779b1) >>> 0) * bits) / 2 ** 32);

export function buildFilter(text: Uint8Array): Uint8Array {
  const filter = new Uint8Array(Math.min(2 ** 18, 16 + Math.floor(text.length / TEXT_BYTES_PER_FILTER_BYTE)));
  const bits = filter.length * 8;
  let gram = 0;
  for (let index = 0; index < text.length; index++) {
    gram = (gram << 8) | (text[index] as number);
    const bit = hashToBit(gram, bits);
    filter[bit >>> 3] = (filter[bit >>> 3] as number) | (1 << (bit & 7));
  }
  return filter;
}

/** A test that is false only for the filter of a text which holds none of the literals. */
export function mayHoldAny(literals: string[] | undefined): (filter: Uint8Array) => boolean {
  if (!literals) return () => true;
  const gramsOfEach = literals.map((literal) => {
    const bytes = Buffer.from(literal);
    return Array.from({ length: Math.max(0, bytes.length - GRAM + 1) }, (_, index) => bytes.readInt32BE(index));
  });
  return (filter) =>
    gramsOfEach.some((grams) =>
      grams.every((gram) => {
        const bit = hashToBit(gram, filter.length * 8);
        return (filter[bit >>> 3] as number) & (1 << (bit & 7));
      }),
    );
}
