// The official TypeScript clients can use every tool and resource, over both transports.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import { calls, namedShapes } from './calls.js';
import { connect, modes, overHTTP, overStdio } from './clients.js';
import { folderOf, startServer, token } from './programs.js';

const timeout = 120_000;
const shapeFiles = Object.fromEntries(Object.entries(namedShapes).map(([name, shape]) => [name, JSON.stringify(shape)]));

/**
 * @param {any} result
 * @param {object | RegExp} expected
 */
function assertResult(result, expected) {
  assert.deepEqual(result.content.map((block) => block.type), ['text']);
  const { text } = result.content[0];
  assert.equal(result.isError ?? false, expected instanceof RegExp, text);
  if (expected instanceof RegExp) {
    assert.match(text, expected);
    assert.equal(result.structuredContent, undefined);
  } else {
    assert.deepEqual(result.structuredContent, expected);
    assert.deepEqual(JSON.parse(text), expected);
  }
}

/**
 * @param {import('./clients.js').Mode} mode
 * @returns {Record<string, (t: import('node:test').TestContext, args: string[]) => Promise<object>>}
 */
const transportsOf = (mode) => ({
  stdio: async (_t, args) => overStdio(mode, args),
  HTTP: async (t, args) => overHTTP(mode, (await startServer(t, args)).url, token),
});

for (const mode of modes) {
  for (const [transportName, open] of Object.entries(transportsOf(mode))) {
    test(`${mode.name} over ${transportName}`, { timeout }, async (t) => {
      const { client, protocol } = await connect(t, mode, await open(t, ['--shapes', folderOf(t, shapeFiles)]));
      assert.equal(protocol, mode.protocol);

      // This comes first, because a client checks results against outputSchema only once it has the list.
      await t.test('lists the tools', async () => {
        const { tools } = await client.listTools();
        assert.deepEqual(tools.map((tool) => tool.name).sort(), Object.keys(calls).sort());
        for (const tool of tools) assert.equal(tool.outputSchema?.type, 'object', tool.name);
      });

      for (const [name, cases] of Object.entries(calls)) {
        for (const [title, args, expected] of cases) {
          await t.test(`${name}: ${title}`, async () => assertResult(await client.callTool({ name, arguments: args }), expected));
        }
      }

      await t.test('an unknown tool is a protocol error', () =>
        assert.rejects(client.callTool({ name: 'no_such_tool', arguments: {} }), { code: -32602 }));

      await t.test('lists and reads the named shapes', async () => {
        const read = {};
        for (const { uri } of (await client.listResources()).resources) {
          read[uri] = JSON.parse((await client.readResource({ uri })).contents[0].text);
        }
        assert.deepEqual(read, {
          'agentcast://shapes/count': namedShapes['count.schema.json'],
          'agentcast://shapes/person': namedShapes['person.json'],
        });
      });

      await t.test('a call over 10 MiB is refused, and the next is served', async () => {
        const extract = (text) => client.callTool({ name: 'extract_json', arguments: { text } });
        await assert.rejects(extract('x'.repeat(10 << 20)), /at most 10 MiB/);
        assertResult(await extract('[1]'), { value: [1], found: true, source: 'whole' });
      });
    });
  }

  test(`${mode.name} cannot connect with a wrong token`, { timeout }, async (t) => {
    const { url } = await startServer(t);
    await assert.rejects(connect(t, mode, overHTTP(mode, url, 'wrong')), /Authorization: Bearer TOKEN|401/);
  });
}

const listening = modes.find((mode) => mode.protocol === '2026-07-28');

for (const [transportName, open] of Object.entries(transportsOf(listening))) {
  test(`listen() over ${transportName} is acknowledged, and ends because no list ever changes`, { timeout }, async (t) => {
    const { client } = await connect(t, listening, await open(t, []));
    const subscription = await client.listen({ toolsListChanged: true });
    assert.deepEqual(subscription.honoredFilter, {});
    assert.equal(await subscription.closed, 'graceful');
    assertResult(await client.callTool({ name: 'extract_json', arguments: { text: '[1]' } }), { value: [1], found: true, source: 'whole' });
  });
}
