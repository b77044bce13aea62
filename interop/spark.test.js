// The Spark job of docs/deployment.md works as printed, in local mode.
import assert from 'node:assert/strict';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';

import { fromLines, toLines } from './jsonl.js';
import { fences, pythonEnv, shell } from './manual.js';
import { folderOf } from './programs.js';

const [job] = fences('deployment.md', '### Spark', 'python');
const [script, submit] = fences('deployment.md', '### Spark', 'sh');

// By default Spark listens on the machine's network address, and serves a web page on every address.
const loopbackOnly = `
spark.driver.host 127.0.0.1
spark.driver.bindAddress 127.0.0.1
spark.ui.enabled false
`;

// More than a pipe holds, in each partition.
const ids = Array.from({ length: 10_000 }, (_, id) => (id === 4321 ? undefined : id));
const replies = ids.map((id) => ({ text: id === undefined ? 'I cannot say.' : `Voilà: {'id': '${id}'}` }));

/**
 * @param {import('node:test').TestContext} t
 * @param {string} shape
 * @returns {{status: number | null, output: string, results: string}} `results` is the job's output folder.
 */
function runJob(t, shape) {
  const folder = folderOf(t, {
    'job.py': job,
    'cast.sh': script,
    'shape.json': shape,
    'replies.jsonl': toLines(replies),
    'spark-defaults.conf': loopbackOnly,
  });
  const settings = { SPARK_CONF_DIR: folder, SPARK_LOCAL_DIRS: folder, SPARK_LOCAL_IP: '127.0.0.1', SPARK_LOCAL_HOSTNAME: 'localhost' };
  const { status, stdout, stderr } = shell(submit, folder, { ...pythonEnv(), ...settings });
  return { status, output: stdout + stderr, results: join(folder, 'results') };
}

test('Spark casts every record, and an invalid one does not fail the job', (t) => {
  const { status, output, results } = runJob(t, '{"id": "integer"}');
  assert.equal(status, 0, output);
  const parts = readdirSync(results).filter((name) => name.startsWith('part-')).sort();
  const partitions = parts.map((name) => fromLines(readFileSync(join(results, name), 'utf8')));
  assert.deepEqual(partitions.flat().map((result) => result.value?.id), ids);
  assert.deepEqual(partitions.map(([first]) => first.line), [1, 1], 'line numbers should start again in each partition');
});

test('a bad shape fails the Spark job, and the log says why', (t) => {
  const { status, output, results } = runJob(t, '{"id": "intger"}');
  assert.equal(status, 1, output);
  assert.match(output, /agentcast: .*intger/);
  assert.equal(existsSync(join(results, '_SUCCESS')), false);
});
