// Connects the official TypeScript clients.
import * as client from '@modelcontextprotocol/client';
import * as clientStdio from '@modelcontextprotocol/client/stdio';
import * as sdk from '@modelcontextprotocol/sdk/client/index.js';
import * as sdkStdio from '@modelcontextprotocol/sdk/client/stdio.js';
import * as sdkHTTP from '@modelcontextprotocol/sdk/client/streamableHttp.js';

import { serverPath } from './programs.js';

/**
 * @typedef {object} Mode
 * @property {string} name
 * @property {string} protocol The version that the client must end up speaking.
 * @property {any} library Has Client, StdioClientTransport and StreamableHTTPClientTransport.
 * @property {object} [options]
 */

/** @type {Mode[]} */
export const modes = [
  { name: 'sdk', protocol: '2025-11-25', library: { ...sdk, ...sdkStdio, ...sdkHTTP } },
  { name: 'client', protocol: '2025-11-25', library: { ...client, ...clientStdio } },
  { name: 'client, negotiating', protocol: '2026-07-28', library: { ...client, ...clientStdio }, options: { versionNegotiation: { mode: 'auto' } } },
];

/**
 * @param {Mode} mode
 * @param {string[]} args The server's arguments.
 * @returns {object}
 */
export const overStdio = (mode, args) => new mode.library.StdioClientTransport({ command: serverPath, args });

/**
 * @param {Mode} mode
 * @param {URL} url
 * @param {string} token
 * @returns {object}
 */
export const overHTTP = (mode, url, token) =>
  new mode.library.StreamableHTTPClientTransport(url, { requestInit: { headers: { Authorization: `Bearer ${token}` } } });

/**
 * Connects a client for the length of a test.
 * @param {import('node:test').TestContext} t
 * @param {Mode} mode
 * @param {object} transport
 * @returns {Promise<{client: sdk.Client, protocol: string}>}
 */
export async function connect(t, mode, transport) {
  const session = { client: new mode.library.Client({ name: 'agentcast-interop', version: '1.0.0' }, mode.options), protocol: '' };
  // The older client tells only its transport which version was agreed.
  const setProtocolVersion = transport.setProtocolVersion?.bind(transport);
  transport.setProtocolVersion = (version) => {
    session.protocol = version;
    setProtocolVersion?.(version);
  };
  t.after(() => session.client.close());
  await session.client.connect(transport);
  return session;
}
