// Other people's clients get valid calls and answers through the proxy, from a model that errs in every way.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { test } from 'node:test';

import { binaries, startDaemon } from './programs.js';
import { clients, purposes } from './proxy-clients.js';
import { finishes, signature, startModel, usage } from './proxy-model.js';

const question = { role: 'user', content: 'What is the weather in Oslo?' };
const oslo = { city: 'Oslo', days: 3 };
const lima = { city: 'Lima', days: 14 };
const call = (args) => ['get_weather', typeof args === 'string' ? args : JSON.stringify(args)];
const good = { calls: [call(oslo)] };
const bad = { calls: [call({ city: 'Lima', days: 30 })] };
const cutOff = call('{"city": "Oslo", "days": 1');
const asText = `<tool_call>{"name": "get_weather", "arguments": ${JSON.stringify(oslo)}}</tool_call>`;
const usageOf = (attempts) => ({ input: attempts * usage.input, output: attempts * usage.output });

async function startProxy(t, args = []) {
  const model = await startModel(t);
  const { stderr } = await startDaemon(t, join(binaries, 'agentcast'), ['proxy', '--upstream', model.url, '--listen', '127.0.0.1:0', ...args]);
  const log = [];
  const lines = createInterface(stderr).on('line', (line) => log.push(line));
  await once(lines, 'line', { signal: AbortSignal.timeout(20_000) });
  return { url: JSON.parse(log[0]).url, model, log };
}

/** The ids of a request's calls, and its tool results in order, in either API. */
function historyOf(request) {
  const parts = request.messages.flatMap((message) => [message, ...(message.tool_calls ?? []), ...[message.content ?? []].flat()]);
  return {
    ids: parts.filter((part) => ['function', 'tool_use'].includes(part.type)).map((part) => part.id),
    results: parts
      .filter((part) => part.role === 'tool' || part.type === 'tool_result')
      .map((part) => ({ id: part.tool_call_id ?? part.tool_use_id, text: JSON.stringify(part.content) })),
  };
}

/** Each case has the model's attempts, and the arguments that the client should get. */
const loops = {
  'a good call': { steps: [good], want: [oslo] },
  'a number as a string': { steps: [{ calls: [call({ city: 'Oslo', days: '3' })] }], want: [oslo] },
  'sloppy arguments': { steps: [{ calls: [call("{'city': 'Oslo', days: 3,}")] }], want: [oslo], needsRawArguments: true },
  'a call as text': { steps: [{ text: `Let me look. ${asText}` }], want: [oslo], text: 'Let me look.' },
  'a call as bare JSON': { steps: [{ text: JSON.stringify({ name: 'get_weather', arguments: oslo }) }], want: [oslo] },
  'two calls as text': { steps: [{ text: `${asText}\n${asText.replace(JSON.stringify(oslo), JSON.stringify(lima))}` }], want: [oslo, lima] },
  'an invalid call, then a good one': { steps: [bad, good], want: [oslo], feedback: /at most 14/ },
  'an invalid call as text, then a good one': { steps: [{ text: asText.replace('3', '30') }, { text: asText }], want: [oslo], feedback: /at most 14/ },
  'an unknown tool, then a good one': { steps: [{ calls: [['get_news', '{}']] }, good], want: [oslo], feedback: /get_news/ },
  'one good and one bad call': { steps: [{ calls: [...good.calls, ...bad.calls] }, { calls: [call(oslo), call(lima)] }], want: [oslo, lima], feedback: /at most 14/ },
  'a good call at the last attempt': { steps: [bad, bad, good], want: [oslo] },
};

async function runLoop({ client, api, script }, { steps, want, text = '', feedback }) {
  const { requests } = script;
  const first = await client.ask([question], purposes[api].tools);
  const ids = first.calls.map(({ id }) => id);
  assert.deepEqual(first.calls.map(({ name, args }) => ({ name, args })), want.map((args) => ({ name: 'get_weather', args })));
  assert.equal(new Set(ids.filter(Boolean)).size, want.length, 'each call should have its own id');
  assert.equal(first.text.trim(), text);
  assert.equal(first.finish, finishes[api].calls);
  assert.deepEqual(first.usage, usageOf(steps.length));
  assert.equal(requests.length, steps.length);
  if (feedback) assert.match(JSON.stringify(requests[1].messages.slice(2)), feedback);

  const last = await client.ask([question, first.message, ...client.results(ids, 'sunny')], purposes[api].tools);
  assert.deepEqual([last.text, last.calls, last.finish], ['It is sunny.', [], finishes[api].stop]);
  assert.deepEqual(historyOf(requests.at(-1)).ids, ids);
  for (const request of requests) {
    const { ids, results } = historyOf(request);
    assert.deepEqual(results.map(({ id }) => id), ids, 'a provider refuses a call without its result');
    assert.deepEqual({ ...request, messages: [] }, { ...requests[0], messages: [] });
  }
}

async function checkClient(t, proxy, { api, connect }, isStream) {
  const { tools, noCalls, format } = purposes[api];
  const check = (name, steps, run) =>
    t.test(name, () => {
      const script = proxy.model.script(...steps);
      const client = connect(proxy.url, script.key, isStream);
      return run({ client, api, script, requests: script.requests, ask: (purpose) => client.ask([question], purpose) });
    });
  // A whole Anthropic message has its arguments as an object.
  const hasRawArguments = isStream || api === 'chat';
  // A stream that has begun can only carry an error event.
  const isGivenUp = (error) => /at most 14/.test(error.message) && (error.status === 422 || (isStream && error.status === undefined));

  for (const [name, loop] of Object.entries(loops)) {
    if (hasRawArguments || !loop.needsRawArguments) await check(name, [...loop.steps, { text: 'It is sunny.' }], (run) => runLoop(run, loop));
  }
  if (api === 'messages') {
    const steps = [{ ...bad, reasoning: 'At first.' }, { ...good, reasoning: 'After feedback.' }, { text: 'It is sunny.' }];
    await check("only the first attempt's thinking is sent back", steps, async ({ client, ask, requests }) => {
      const { message, calls } = await ask(tools);
      await client.ask([question, message, ...client.results([calls[0].id], 'sunny')], tools);
      const [thinking, ...rest] = requests.at(-1).messages[1].content;
      assert.deepEqual(thinking, { type: 'thinking', thinking: 'At first.', signature });
      assert.deepEqual(rest.map(({ type }) => type), ['tool_use']);
    });
  }
  await check('retries run out', [bad, bad, bad, good], async ({ ask, requests }) => {
    await assert.rejects(ask(tools), isGivenUp);
    assert.equal(requests.length, 3);
  });
  await check('a call as text stays text if calls are forbidden', [{ text: asText }], async ({ ask }) => {
    const { text, calls, finish } = await ask(noCalls);
    assert.deepEqual([text, calls, finish], [asText, [], finishes[api].stop]);
  });
  if (hasRawArguments) {
    await check('a cut-off call is asked for again', [{ calls: [cutOff] }, good], async ({ ask }) => {
      assert.deepEqual((await ask(tools)).calls.map(({ args }) => args), [oslo]);
    });
  }
  for (const [name, turn] of Object.entries({
    'length in a call': { text: 'Let me look.', calls: [cutOff], finish: 'length' },
    'length in a call as text': { text: `Let me look. ${asText.slice(0, -16)}`, finish: 'length' },
    'length in prose': { text: 'Let me look.', finish: 'length' },
    'a refusal': { text: 'Let me look.', finish: 'refusal' },
    'a refusal with a bad call': { ...bad, text: 'Let me look.', finish: 'refusal' },
  })) {
    await check(`${name} is not retried`, [turn, good], async ({ ask, requests }) => {
      const { text, calls, finish } = await ask(tools);
      assert.match(text, /^Let me look\./);
      assert.deepEqual([calls, finish, requests.length], [[], finishes[api][turn.finish], 1]);
    });
  }

  const limited = ({ response }) => {
    response.writeHead(429, { 'Content-Type': 'application/json', 'Retry-After': '7' });
    response.end('{"type":"error","error":{"type":"rate_limit_error","message":"slow down"}}');
  };
  await check('a rate limit', [limited, good], async ({ ask, requests }) => {
    await assert.rejects(ask(tools), (error) => error.status === 429 && /slow down/.test(error.message) && error.headers.get('retry-after') === '7');
    assert.equal(requests.length, 1);
  });
  await check('a rate limit at a retry', [bad, limited, good], async ({ ask, requests }) => {
    await assert.rejects(ask(tools), (error) => /slow down/.test(error.message) && (isStream || error.status === 429));
    assert.equal(requests.length, 2);
  });

  const tooLong = { text: '{"city": "Oslo", "days": 30}' };
  for (const [name, steps] of Object.entries({
    'a sloppy answer': [{ text: "Here it is:\n```json\n{city: 'Oslo', days: '3'}\n```" }],
    'a bad answer, then a good one': [tooLong, { text: JSON.stringify(oslo) }],
    'prose, then an answer': [{ text: 'It is sunny.' }, { text: JSON.stringify(oslo) }],
  })) {
    await check(name, steps, async ({ ask }) => {
      const reply = await ask(format);
      assert.deepEqual([JSON.parse(reply.text), reply.finish, reply.usage], [oslo, finishes[api].stop, usageOf(steps.length)]);
    });
  }
  await check('only bad answers', [tooLong, tooLong, tooLong], ({ ask }) => assert.rejects(ask(format), isGivenUp));
}

test('clients', { timeout: 120_000 }, async (t) => {
  const proxy = await startProxy(t);
  for (const client of clients) {
    for (const isStream of [false, true]) {
      await t.test(`${client.label}, ${isStream ? 'streamed' : 'whole'}`, (t) => checkClient(t, proxy, client, isStream));
    }
  }
  await t.test('repairs and retries are logged, without keys or content', () => {
    const log = proxy.log.join('\n');
    assert.match(log, /repair/);
    assert.match(log, /retr/);
    assert.doesNotMatch(log, /secret-key|Oslo|Lima|sunny|get_news/);
  });
});

/** Reads a body as far as it comes. */
async function textOf(response) {
  let text = '';
  try {
    for await (const piece of response.body.pipeThrough(new TextDecoderStream())) text += piece;
  } catch {
    text += '\n(connection error)';
  }
  return text;
}

async function checkWire(t, proxy, api, stream) {
  const path = { chat: '/v1/chat/completions', messages: '/v1/messages' }[api];
  const post = (script, signal) =>
    fetch(proxy.url + path, {
      method: 'POST',
      headers: { 'Content-Type': 'application/json', Authorization: `Bearer ${script.key}` },
      body: JSON.stringify({ model: 'scripted', messages: [question], stream, ...purposes[api].tools }),
      redirect: 'manual',
      signal,
    });
  const send = async (...steps) => textOf(await post(proxy.model.script(...steps)));
  /** The response up to the middle of a call's arguments. */
  const half = (wire) => (stream ? wire(good).slice(0, 5).join('') : wire(good)[0].split('days')[0]);

  await t.test('a response that needs nothing comes byte for byte', async () => {
    const script = proxy.model.script({ reasoning: 'Hm.', text: 'Let me look.', calls: [call('{ "days":3, "city":"\\u004fslo" }')] });
    assert.equal(await textOf(await post(script)), script.sent[0]);
  });
  await t.test('a repair keeps reasoning, signatures and unknown fields', async () => {
    const text = await send({ reasoning: 'Hm.', calls: [call({ city: 'Oslo', days: '3' })] });
    assert.doesNotMatch(text, /"3\\?"/);
    for (const kept of ['Hm.', 'vendor_field', ...(api === 'messages' ? [signature] : [])]) assert.ok(text.includes(kept), `${kept} is lost in ${text}`);
  });
  await t.test('a redirect is not followed', async () => {
    const script = proxy.model.script(({ response }) => response.writeHead(307, { Location: proxy.model.url + path }).end(), good);
    await textOf(await post(script));
    assert.equal(script.requests.length, 1);
  });

  for (const [name, step] of Object.entries({
    'drops the connection at once': ({ response }) => response.destroy(),
    'drops the connection in a call': ({ response, wire }) => response.write(half(wire), () => response.destroy()),
    'ends its response in a call': ({ response, wire }) => response.end(half(wire)),
    'sends garbage in a call': ({ response, wire }) => response.end(`${half(wire)}data: {"\0\xff\n\n`),
    'does not speak HTTP': ({ response }) => response.socket.end('\0\x01 no\r\n\r\n'),
  })) {
    await t.test(`an upstream that ${name} gives an error, and no call`, async () => {
      const text = await send(step, step, step);
      assert.match(text, /error/);
      assert.doesNotMatch(text, /call_1_0|toolu_1_0/);
    });
  }
  await t.test('an upstream that sends only garbage leaves the proxy serving', async () => {
    await send(({ response }) => response.end(Buffer.from([0, 255, 10, 10, 123])));
    assert.match(await send(good), /call_1_0|toolu_1_0/);
  });

  for (const [name, begin] of Object.entries({ 'before its headers': () => {}, 'in a call': ({ response, wire }) => response.write(half(wire)) })) {
    await t.test(`a stall ${name} holds up nobody, and ends when the client leaves`, { timeout: 20_000 }, async () => {
      const leaving = new AbortController();
      let stalled;
      const response = await new Promise((resolve) => {
        const script = proxy.model.script((exchange) => {
          begin(exchange);
          resolve(exchange.response);
        });
        stalled = post(script, leaving.signal).then(textOf, () => '');
      });
      assert.match(await send(good), /call_1_0|toolu_1_0/);
      const closed = once(response, 'close');
      leaving.abort();
      await closed;
      assert.doesNotMatch(await stalled, /call_1_0|toolu_1_0/);
    });
  }

  if (!stream) return;
  await t.test('prose and reasoning flow before the turn ends', { timeout: 20_000 }, async () => {
    let finish;
    const script = proxy.model.script(({ response, wire }) => {
      const events = wire({ ...good, reasoning: 'Hm.', text: 'Well, let me look.' });
      const firstCall = events.findIndex((event) => event.includes('get_weather'));
      response.write(events.slice(0, firstCall).join(''));
      finish = () => response.end(events.slice(firstCall).join(''));
    });
    let text = '';
    for await (const piece of (await post(script)).body.pipeThrough(new TextDecoderStream())) {
      text += piece;
      if (text.includes('Hm.') && text.includes('Well')) {
        finish?.();
        finish = undefined;
      }
    }
    assert.match(text, /call_1_0|toolu_1_0/);
  });
}

test('on the wire', { timeout: 120_000 }, async (t) => {
  const proxy = await startProxy(t);
  for (const api of ['chat', 'messages']) {
    for (const stream of [false, true]) await t.test(`${api}, ${stream ? 'streamed' : 'whole'}`, (t) => checkWire(t, proxy, api, stream));
  }
});

test('a silent upstream is given up after --timeout', { timeout: 60_000 }, async (t) => {
  const proxy = await startProxy(t, ['--timeout', '200ms']);
  const stalls = [() => {}, ({ response, wire }) => response.write(wire(good)[0].slice(0, 400))];
  const runs = clients.flatMap(({ api, connect }) =>
    [false, true].flatMap((isStream) => stalls.map((stall) => connect(proxy.url, proxy.model.script(stall).key, isStream).ask([question], purposes[api].tools))),
  );
  await Promise.all(runs.map((run) => assert.rejects(run, /upstream/)));
});
