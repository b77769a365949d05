import { expect, it } from 'vitest';
import { makeImage } from '../documents/make-image.js';
import { openTenant, TOOL } from './support.js';

const listWrites = (fileName: string, content = 'a,b\n'): [string, object][] => [
  ['file_access_write', { fileName, content, overwrite: true }],
  ['file_access_append', { fileName, content }],
  ['FileAccess_SaveFile', { fileName, content, overwrite: true }],
  ['WRITE', { path: fileName, content }],
  ['WRITE', { path: fileName, content, append: true }],
  ['memory', { command: 'create', path: `/${fileName}`, file_text: content }],
];
const listRenames = (fileName: string, newName: string): [string, object][] => [
  ['file_access_copy', { fileName, newName }],
  ['file_access_move', { fileName, newName }],
  ['memory', { command: 'rename', old_path: `/${fileName}`, new_path: `/${newName}` }],
];
const open = (files = {}) => openTenant(files, { writeRoot: '' });

it.each(['docx', 'XLSX', 'xlsm', 'doc', 'xls', 'odt', 'ods', 'pdf', 'pptx', 'zip', 'Png'])(
  'every tool refuses to put text under the ending .%s, and an upload may',
  async (ending) => {
    const [source, name] = ['memories/a.md', `memories/a.${ending}`];
    const { api } = await open({ [source]: 'Text.' });
    for (const [tool, args] of [...listWrites(name), ...listRenames(source, name)]) {
      const { code, message } = (await api.tool(tool, args)).json.error;
      expect([code, message.includes(TOOL)], tool).toEqual(['unsupported_encoding', !/pptx|zip|Png/.test(ending)]);
      expect(message.includes(`Call ${TOOL}`), tool).toBe(message.includes(TOOL) && tool.startsWith('file_access_'));
    }
    expect([await api.paths(), (await api.write(name, 'Text.')).status]).toEqual([[source], 200]);
  },
);

it.each([
  ['a.doc', '<html><p>Word opens this.</p></html>'],
  ['a.xls', '<table><tr><td>1</td></tr></table>'],
  ['a.msg', 'int32 count'],
  ['.pages', 'title: Docs'],
  ['a.docx.md', 'Text.'],
])('text that belongs under the name %s is still written', async (name, content) => {
  const { api } = await open();
  for (const [tool, args] of listWrites(`memories/${name}`, content))
    expect((await api.tool(tool, args)).json.ok, tool).toBe(true);
});

it('a file that is no text may be given the ending that it lacks', async () => {
  const { api } = await open({ download: makeImage('png', 4, 4), 'folder/a': 'Text.' });
  for (const [fileName, newName] of [
    ['download', 'a.png'],
    ['folder', 'folder.zip'],
  ])
    expect((await api.tool('file_access_move', { fileName, newName })).json.ok).toBe(true);
});
