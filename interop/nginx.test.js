// Behind docs/nginx.conf, a replica can be stopped under load without losing a call.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { chmodSync, readFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';

import { connect, modes, overHTTP } from './clients.js';
import { folderOf, startDaemon, startServer, token } from './programs.js';

const totalCalls = 1200;
const stopAtCall = 400;
const callersPerMode = 4;

/** @returns {Promise<number>} */
async function freePort() {
  const listener = createServer().listen(0, '127.0.0.1');
  await once(listener, 'listening');
  const { port } = listener.address();
  await once(listener.close(), 'close');
  return port;
}

/**
 * Starts nginx on the documented configuration, with only its ports changed.
 * @param {import('node:test').TestContext} t
 * @param {{url: URL}[]} replicas
 * @returns {Promise<URL>}
 */
async function startNginx(t, replicas) {
  const url = new URL(`http://127.0.0.1:${await freePort()}/mcp`);
  const ports = { 8080: url.port, 8081: replicas[0].url.port, 8082: replicas[1].url.port };
  const config = readFileSync(new URL('../docs/nginx.conf', import.meta.url), 'utf8').replace(/(?<=127\.0\.0\.1:)\d+/g, (port) => ports[port]);
  const prefix = folderOf(t, { 'nginx.conf': config });
  chmodSync(prefix, 0o755); // started by root, the workers run as another user
  const nginx = await startDaemon(t, 'nginx', ['-p', prefix, '-c', 'nginx.conf', '-e', 'stderr', '-g', 'daemon off;']);
  let log = '';
  nginx.stderr.on('data', (text) => (log += text));
  for (let attempt = 0; attempt < 200; attempt++) {
    if (await fetch(new URL('/', url), { method: 'HEAD' }).catch(() => false)) return url;
    await sleep(50);
  }
  assert.fail(`nginx did not start: ${log}`);
}

/**
 * @param {{url: URL}} replica
 * @returns {Promise<number>} How many calls its metrics say it has answered.
 */
async function callsServed(replica) {
  const response = await fetch(new URL('/metrics', replica.url), { headers: { Authorization: `Bearer ${token}` } });
  const count = /^agentcast_tool_calls_total\{outcome="ok",tool="cast_response"\} (\d+)$/m.exec(await response.text());
  return Number(count?.[1] ?? 0);
}

/**
 * Makes a call whose answer no other call has. Every tenth is too large for nginx to hold in memory.
 * @param {any} client
 * @param {number} id
 */
async function castAndCheck(client, id) {
  const text = `${'Let me see. '.repeat(id % 10 === 0 ? 5000 : 1)}{'id': '${id}'}`;
  const result = await client.callTool({ name: 'cast_response', arguments: { text, shape: { id: 'integer' } } });
  assert.deepEqual(result.structuredContent.value, { id });
}

test('no call is lost when one of two replicas stops', { timeout: 120_000 }, async (t) => {
  const [leaving, staying] = [await startServer(t), await startServer(t)];
  const url = await startNginx(t, [leaving, staying]);
  const sessions = await Promise.all(modes.map((mode) => connect(t, mode, overHTTP(mode, url, token))));

  let started = 0;
  let atStop;
  async function keepCalling(client) {
    while (started < totalCalls) {
      const id = ++started;
      if (id === stopAtCall) {
        // The other callers go on meanwhile.
        atStop = { served: await Promise.all([leaving, staying].map(callsServed)), exit: await leaving.stop(), started };
      }
      await castAndCheck(client, id);
    }
  }
  await Promise.all(sessions.flatMap(({ client }) => Array.from({ length: callersPerMode }, () => keepCalling(client))));

  t.diagnostic(`served before the stop: ${atStop.served.join(' and ')}; calls started by its end: ${atStop.started} of ${totalCalls}`);
  assert.deepEqual(atStop.exit, { code: 0, signal: null });
  assert.ok(atStop.served.every((count) => count > stopAtCall / 4), `both replicas should share the load: ${atStop.served}`);
  assert.ok(atStop.started < totalCalls, 'the load should outlast the replica');
  assert.ok((await callsServed(staying)) >= atStop.served[1] + totalCalls - atStop.started, 'the other replica should serve the rest');
});

test("the proxy keeps the replicas' checks", { timeout: 60_000 }, async (t) => {
  const url = await startNginx(t, [await startServer(t), await startServer(t)]);
  const ping = async (headers, padding = '') => {
    const response = await fetch(url, {
      method: 'POST',
      headers: { 'Content-Type': 'application/json', Authorization: `Bearer ${token}`, ...headers },
      body: `{"jsonrpc":"2.0","id":7,"method":"ping"}${padding}`,
    });
    return { status: response.status, body: await response.text() };
  };
  assert.equal((await ping({ Origin: url.origin })).status, 200);
  assert.equal((await ping({ Origin: 'https://elsewhere.example' })).status, 403);
  assert.equal((await ping({ Authorization: 'Bearer wrong' })).status, 401);
  const oversized = await ping({}, ' '.repeat(10 << 20));
  assert.equal(oversized.status, 413);
  assert.equal(JSON.parse(oversized.body).id, 7);
});
