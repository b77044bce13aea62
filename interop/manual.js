// Reads examples out of the docs, and runs them as a reader would.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { delimiter, join, resolve } from 'node:path';

import { binaries } from './programs.js';

/**
 * Returns the bodies of the fences under one heading of a page, and above the next heading.
 * @param {string} page A file of docs/.
 * @param {string} heading Its whole line.
 * @param {string} label
 * @returns {string[]}
 */
export function fences(page, heading, label) {
  const text = readFileSync(new URL(`../docs/${page}`, import.meta.url), 'utf8');
  const section = text.split(/^(?=##+ )/m).find((part) => part.startsWith(`${heading}\n`));
  assert.ok(section, `${page} has no heading "${heading}"`);
  const bodies = [...section.matchAll(/^```(\w+)\n(.*?)^```$/gms)].filter((match) => match[1] === label).map((match) => match[2]);
  assert.ok(bodies.length > 0, `${page} has no ${label} under "${heading}"`);
  return bodies;
}

/**
 * Runs commands in a shell that stops at the first failure, with the built programs on its PATH.
 * @param {string} commands
 * @param {string} folder
 * @param {Record<string, string>} [extraEnv]
 * @returns {import('node:child_process').SpawnSyncReturns<string>}
 */
export function shell(commands, folder, extraEnv = {}) {
  const env = { ...process.env, ...extraEnv };
  env.PATH = binaries + delimiter + env.PATH;
  const run = spawnSync('sh', ['-ec', commands], { cwd: folder, env, encoding: 'utf8', timeout: 300_000, maxBuffer: 1 << 26 });
  assert.ifError(run.error);
  return run;
}

/** @returns {{PATH: string}} The setting that finds `python` and `spark-submit` among the pinned packages. */
export function pythonEnv() {
  assert.ok(process.env.AGENTCAST_PYTHON, 'set AGENTCAST_PYTHON to the folder that interop/install-python prints');
  return { PATH: join(resolve(process.env.AGENTCAST_PYTHON), 'bin') + delimiter + process.env.PATH };
}
