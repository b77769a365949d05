import { expect, it } from 'vitest';
import { contentsOf, inSet, withFiles } from './history-setup.js';

/* An undo does not put back a line that has come back in some other way. */

it('does not put a line back into another file that has it already', async () => {
  const { files, history } = await withFiles({ a: 'one\n' });
  await files.append('a', 'two\n', inSet);
  await files.copy('a', 'kept');
  const { id } = await history.undo('set');
  await files.append('kept', 'three\n');
  await files.move('kept', 'a', { overwrite: true });
  await expect(history.undo(id)).rejects.toMatchObject({ code: 'conflict' });
  expect(await contentsOf(files)).toEqual({ a: 'one\ntwo\nthree\n' });
});

it('does not put a line back into a file that has it again from a restored version', async () => {
  const { files, history } = await withFiles({ a: 'one\n' });
  const { versionId } = await files.append('a', 'two\n', inSet);
  const { id } = await history.undo('set');
  await history.restore('a', { versionId });
  await files.append('a', 'three\n');
  await expect(history.undo(id)).rejects.toMatchObject({ code: 'conflict' });
  expect(await contentsOf(files)).toEqual({ a: 'one\ntwo\nthree\n' });
});

it.each([
  ['at the end', 'one|two', 'one', 'one|two|three'],
  ['under a changed heading', '# List||milk|eggs', '# Shopping||milk', '# Shopping||milk|eggs|bread'],
  ['in the middle', '# List|milk|eggs|tea', '# Shopping|milk|tea', '# Shopping|milk|eggs|bread|tea'],
  ['below a new line', 'milk|eggs|tea', 'milk|tea', 'milk|bread|eggs|tea'],
  ['above its replacement', 'host|port=80|log', 'host|port=81|log', 'host|port=80|port=81|log'],
  ['below its replacement', 'host|port=80', 'host|port=81', 'host|port=81|port=80'],
  ['with its neighbour, below a new line', 'milk|eggs|tea', 'milk', 'milk|bread|eggs|tea'],
  ['with its neighbour', '# List|milk|eggs||tea', '# Shopping|milk', '# Shopping|milk|eggs||tea|bread'],
])('does not put a line back where somebody has written it again %s', async (_, ...versions) => {
  const [start, written, later] = versions.map((lines) => `${lines.replaceAll('|', '\n')}\n`);
  const { files, history } = await withFiles({ a: start });
  await files.write('a', written, { overwrite: true, ...inSet });
  await files.write('a', later, { overwrite: true });
  await expect(history.undo('set')).rejects.toMatchObject({ code: 'conflict' });
  expect(await contentsOf(files)).toEqual({ a: later });
});

it('does not redo a line that somebody has written again', async () => {
  const { files, history } = await withFiles({ a: '# List\nmilk\n' });
  await files.write('a', '# Shopping\nmilk\neggs\n', { overwrite: true, ...inSet });
  const { id } = await history.undo('set');
  await files.append('a', 'eggs\nbread\n');
  await expect(history.undo(id)).rejects.toMatchObject({ code: 'conflict' });
  expect(await contentsOf(files)).toEqual({ a: '# List\nmilk\neggs\nbread\n' });
});

it.each([
  ['changed', '# One\nOwner: Ann\nStatus: done\n', '# Two\nOwner: Ann\nStatus: open\n'],
  ['removed', '# One\nOwner: Ann\n', '# Two\nOwner: Bo\nStatus: open\n'],
])('puts back a line that the set %s, although a later record has an equal one', async (_, written, later) => {
  const start = '# One\nOwner: Ann\nStatus: open\n';
  const { files, history } = await withFiles({ a: start });
  await files.write('a', written, { overwrite: true, ...inSet });
  await files.append('a', later);
  await history.undo('set');
  expect(await contentsOf(files)).toEqual({ a: start + later });
});

it('puts back a line that the set changed, although a record that was added below it has an equal one', async () => {
  const { files, history } = await withFiles({ a: 'web:\nrestart: always\nvolumes:\n' });
  await files.write('a', 'web:\nrestart: never\nvolumes:\n', { overwrite: true, ...inSet });
  await files.write('a', 'web:\nrestart: never\ndb:\nrestart: always\nvolumes:\n', { overwrite: true });
  await history.undo('set');
  expect(await contentsOf(files)).toEqual({ a: 'web:\nrestart: always\ndb:\nrestart: always\nvolumes:\n' });
});
