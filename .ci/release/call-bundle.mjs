// Starts an unpacked bundle as a host does, through mcpb's own reading of the manifest,
// and calls it over stdio: node call-bundle.mjs MCPB_HOME BUNDLE_DIR JOB_DIR VERSION
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { createInterface } from "node:readline";
import { pathToFileURL } from "node:url";

const [mcpbHome, bundle, job, version] = process.argv.slice(2);
const { getMcpConfigForManifest } = await import(
  pathToFileURL(path.join(mcpbHome, "node_modules/@anthropic-ai/mcpb/dist/index.js"))
);
/** @type {(...parts: string[]) => string} */
const read = (...parts) => fs.readFileSync(path.join(...parts), "utf8");
const manifest = JSON.parse(read(bundle, "manifest.json"));
/** @type {(tools: {name: string}[]) => string[]} */
const names = (tools) => tools.map((tool) => tool.name).sort();

/**
 * @param {Record<string, string>} userConfig
 * @param {{shape: object} | {shape_name: string}} shapeArgument
 * @returns {Promise<void>}
 */
async function castWith(userConfig, shapeArgument) {
  const { command, args } = await getMcpConfigForManifest({
    manifest, userConfig, extensionPath: bundle, systemDirs: {}, pathSeparator: path.sep,
  });
  const server = spawn(command, args, { stdio: ["pipe", "pipe", "inherit"], timeout: 60_000 });
  const exited = once(server, "exit");
  const lines = createInterface({ input: server.stdout })[Symbol.asyncIterator]();
  /** @type {(message: object) => boolean} */
  const send = (message) => server.stdin.write(JSON.stringify({ jsonrpc: "2.0", ...message }) + "\n");
  /**
   * @param {string} method
   * @param {object} params
   * @returns {Promise<any>}
   */
  async function request(method, params) {
    send({ id: method, method, params });
    const line = await lines.next();
    assert.ok(!line.done, `the server ended without answering ${method}`);
    const response = JSON.parse(line.value);
    assert.ok(response.id === method && response.result, line.value);
    return response.result;
  }

  const { serverInfo } = await request("initialize", {
    protocolVersion: "2025-06-18", capabilities: {}, clientInfo: { name: "release-check", version },
  });
  assert.equal(serverInfo.version, version);
  send({ method: "notifications/initialized" });

  const { tools } = await request("tools/list", {});
  assert.deepEqual(names(tools), names(manifest.tools));

  const result = await request("tools/call", {
    name: "cast_response", arguments: { text: read(job, "reply.txt"), ...shapeArgument },
  });
  assert.deepEqual(result.structuredContent?.value, JSON.parse(read(job, "value.json")), JSON.stringify(result));

  server.stdin.end();
  assert.deepEqual(await exited, [0, null]);
}

const inline = { shape: JSON.parse(read(job, "shapes/order.json")) };
await castWith({}, inline);
await castWith({ shapes_dir: "" }, inline);
await castWith({ shapes_dir: path.join(job, "shapes") }, { shape_name: "order" });
