// Finds and runs the built programs.
import assert from 'node:assert/strict';
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { createInterface } from 'node:readline';

assert.ok(process.env.AGENTCAST_BIN, 'set AGENTCAST_BIN to the DIR of: go build -o DIR/ ./cmd/...');

export const binaries = resolve(process.env.AGENTCAST_BIN);
export const serverPath = join(binaries, 'mcp-agentcast');
export const token = 'interop-test-token';

/**
 * Runs the command line to its end.
 * @param {string[]} args
 * @param {string} [input]
 * @returns {import('node:child_process').SpawnSyncReturns<string>}
 */
export function agentcast(args, input = '') {
  const run = spawnSync(join(binaries, 'agentcast'), args, { input, encoding: 'utf8', timeout: 60_000, maxBuffer: 1 << 26 });
  assert.ifError(run.error);
  return run;
}

/**
 * Makes a folder of files that lasts as long as the test.
 * @param {import('node:test').TestContext} t
 * @param {Record<string, string>} files
 * @returns {string}
 */
export function folderOf(t, files) {
  const folder = mkdtempSync(join(tmpdir(), 'agentcast-interop-'));
  t.after(() => rmSync(folder, { recursive: true, force: true }));
  for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
  return folder;
}

/**
 * @typedef {object} Daemon
 * @property {import('node:stream').Readable} stderr
 * @property {() => Promise<{code: number | null, signal: string | null}>} stop Sends SIGTERM and waits for the exit.
 */

/**
 * Starts a program that is stopped with the test at the latest.
 * @param {import('node:test').TestContext} t
 * @param {string} command
 * @param {string[]} args
 * @param {Record<string, string>} [env]
 * @returns {Promise<Daemon>}
 */
export async function startDaemon(t, command, args, env = {}) {
  const child = spawn(command, args, { env: { ...process.env, ...env }, stdio: ['ignore', 'ignore', 'pipe'] });
  await once(child, 'spawn');
  const exit = once(child, 'exit').then(([code, signal]) => ({ code, signal }));
  const stop = () => {
    child.kill('SIGTERM');
    return exit;
  };
  t.after(stop);
  return { stderr: child.stderr, stop };
}

/**
 * Starts the HTTP server on a free loopback port, with {@link token}.
 * @param {import('node:test').TestContext} t
 * @param {string[]} [args]
 * @returns {Promise<{url: URL, stop: Daemon['stop']}>}
 */
export async function startServer(t, args = []) {
  const { stderr, stop } = await startDaemon(t, serverPath, ['--http', '127.0.0.1:0', ...args], { AGENTCAST_TOKEN: token });
  const [line] = await once(createInterface(stderr), 'line', { signal: AbortSignal.timeout(20_000) });
  assert.match(line, /"msg":"listening"/);
  return { url: new URL(JSON.parse(line).url), stop };
}
