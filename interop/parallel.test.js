// The commands that docs/deployment.md gives for GNU parallel do what it says.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import { fromLines, toLines } from './jsonl.js';
import { fences, shell } from './manual.js';
import { folderOf } from './programs.js';

const [validateFiles, castBlocks] = fences('deployment.md', '### GNU parallel', 'sh');
const shapeFile = { 'shape.json': '{"id": "integer"}' };

test('parallel validates many files, and counts those that fail', (t) => {
  const folder = folderOf(t, {
    ...shapeFile,
    'part-1.jsonl': toLines([{ id: 1 }, {}]),
    'part-2.jsonl': toLines([{ id: 2 }]),
    'part-3.jsonl': toLines([[], { id: 3 }]),
  });
  const { status, stdout, stderr } = shell(validateFiles, folder, { PARALLEL_HOME: folder });
  assert.equal(stdout, `part-1.jsonl\t{"line":2,"error":"missing required field 'id'"}\npart-3.jsonl\t{"line":1,"error":"expected an object"}\n`);
  assert.equal(status, 2, stderr);
});

test('parallel casts one file in blocks, and keeps its order', (t) => {
  const ids = Array.from({ length: 5000 }, (_, id) => (id === 4321 ? undefined : id));
  const replies = ids.map((id) => ({ text: id === undefined ? 'I cannot say.' : `Sure: {'id': '${id}'}` }));
  const folder = folderOf(t, { ...shapeFile, 'replies.jsonl': toLines(replies) });
  const { status, stdout, stderr } = shell(castBlocks, folder, { PARALLEL_HOME: folder });
  const results = fromLines(stdout);
  assert.deepEqual(results.map((result) => result.value?.id), ids);
  assert.ok(results.filter((result) => result.line === 1).length > 1, 'line numbers should start again in each block');
  assert.equal(status, 1, stderr);
});
