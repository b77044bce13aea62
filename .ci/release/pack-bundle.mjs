// Packs one build of the server as an MCP bundle in dist/. GoReleaser runs it from
// the repository's root: node pack-bundle.mjs BINARY GOOS GOARCH VERSION
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";

const [binary, goos, goarch, version] = process.argv.slice(2);
const entryPoint = `server/${path.basename(binary)}`;

const manifest = {
  ...JSON.parse(fs.readFileSync(new URL("manifest.json", import.meta.url), "utf8")),
  version,
  compatibility: { platforms: [goos === "windows" ? "win32" : goos] },
  server: {
    type: "binary",
    entry_point: entryPoint,
    mcp_config: {
      command: "${__dirname}/" + entryPoint,
      // One argument, not two: a placeholder that stands alone is left
      // unexpanded when its value is empty, and the server would not start.
      args: ["--shapes=${user_config.shapes_dir}"],
    },
  },
};

const stage = fs.mkdtempSync(path.join(os.tmpdir(), "agentcast-bundle-"));
/** @type {(...args: string[]) => void} */
const mcpb = (...args) => execFileSync("mcpb", args, { stdio: "inherit" });
try {
  fs.cpSync(binary, path.join(stage, entryPoint));
  fs.cpSync("LICENSE", path.join(stage, "LICENSE"));
  fs.writeFileSync(path.join(stage, "manifest.json"), JSON.stringify(manifest, null, 2) + "\n");
  mcpb("validate", path.join(stage, "manifest.json"));
  mcpb("pack", stage, `dist/agentcast_${version}_${goos}_${goarch}.mcpb`);
} finally {
  fs.rmSync(stage, { recursive: true });
}
