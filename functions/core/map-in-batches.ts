/** Maps the items `size` at a time, and keeps their order. Nothing runs ahead of the batch that is being read. */
export async function* mapInBatches<Item, Result>(
  items: AsyncIterable<Item>,
  size: number,
  map: (item: Item) => Promise<Result>,
): AsyncGenerator<Result> {
  let batch: Item[] = [];
  for await (const item of items) {
    if (batch.push(item) < size) continue;
    yield* await Promise.all(batch.map(map));
    batch = [];
  }
  yield* await Promise.all(batch.map(map));
}
