// The commands that docs/deployment.md gives for GNU parallel and Spark do what it says.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { delimiter } from 'node:path';
import { test } from 'node:test';

import { fromLines, toLines } from './jsonl.js';
import { binaries, folderOf } from './programs.js';

const manual = readFileSync(new URL('../docs/deployment.md', import.meta.url), 'utf8');
const shapeFile = { 'shape.json': '{"id": "integer"}' };

/**
 * Runs a command from the manual.
 * @param {RegExp} pattern Matches the command.
 * @param {string} folder
 * @param {string} [input]
 * @returns {import('node:child_process').SpawnSyncReturns<string>}
 */
function runDocumented(pattern, folder, input = '') {
  const command = pattern.exec(manual)?.[0];
  assert.ok(command, `the manual has no command that matches ${pattern}`);
  const env = { ...process.env, PATH: binaries + delimiter + process.env.PATH, PARALLEL_HOME: folder };
  const run = spawnSync('sh', ['-c', command], { cwd: folder, env, input, encoding: 'utf8', timeout: 60_000, maxBuffer: 1 << 26 });
  assert.ifError(run.error);
  return run;
}

test('parallel validates many files, and counts those that fail', (t) => {
  const folder = folderOf(t, {
    ...shapeFile,
    'part-1.jsonl': toLines([{ id: 1 }, {}]),
    'part-2.jsonl': toLines([{ id: 2 }]),
    'part-3.jsonl': toLines([[], { id: 3 }]),
  });
  const { status, stdout, stderr } = runDocumented(/^parallel .*agentcast validate .*$/m, folder);
  assert.equal(stdout, `part-1.jsonl\t{"line":2,"error":"missing required field 'id'"}\npart-3.jsonl\t{"line":1,"error":"expected an object"}\n`);
  assert.equal(status, 2, stderr);
});

test('parallel casts one file in blocks, and keeps its order', (t) => {
  const ids = Array.from({ length: 5000 }, (_, id) => (id === 4321 ? undefined : id));
  const replies = ids.map((id) => ({ text: id === undefined ? 'I cannot say.' : `Sure: {'id': '${id}'}` }));
  const folder = folderOf(t, { ...shapeFile, 'replies.jsonl': toLines(replies) });
  const { status, stdout, stderr } = runDocumented(/^parallel .*agentcast cast .*$/m, folder);
  const results = fromLines(stdout);
  assert.deepEqual(results.map((result) => result.value?.id), ids);
  assert.ok(results.filter((result) => result.line === 1).length > 1, 'line numbers should start again in each block');
  assert.equal(status, 1, stderr);
});

test('the wrapper for Spark passes invalid records, and fails on errors', (t) => {
  const wrapper = /^agentcast cast .*\|\|.*$/m;
  const partition = toLines([{ text: '{"id": 1}' }, { text: 'No.' }]);
  const { status, stdout, stderr } = runDocumented(wrapper, folderOf(t, shapeFile), partition);
  assert.deepEqual(fromLines(stdout).map((result) => result.valid), [true, false]);
  assert.equal(status, 0, stderr);
  assert.equal(runDocumented(wrapper, folderOf(t, { 'shape.json': '{"id": "intger"}' }), partition).status, 1);
});
