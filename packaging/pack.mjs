// Turns what GoReleaser built into npm packages, and puts all that is to be handed out in one folder, with checksums.
// Usage: node pack.mjs WORK OUT, where GoReleaser's folder is WORK/dist.

import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { chmodSync, copyFileSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";

/** @typedef {{ type: string, name: string, path: string, goos: string, goarch: string }} Artifact */

const [work, out] = process.argv.slice(2);
const version = process.env.VERSION;
/** @type {Artifact[]} */
const artifacts = JSON.parse(readFileSync(join(work, "dist", "artifacts.json"), "utf8"));
/** @type {Record<string, string>} */
const nodeNames = { windows: "win32", amd64: "x64" };

/**
 * Packs one package into the output folder, and returns the name of its file.
 * @param {{ name: string, [field: string]: unknown }} manifest
 * @param {string} program The file that goes into its folder bin.
 * @returns {string}
 */
function pack(manifest, program) {
  const folder = join(work, "npm", manifest.name);
  const inPackage = join(folder, "bin", basename(program));
  mkdirSync(join(folder, "bin"), { recursive: true });
  copyFileSync(program, inPackage);
  chmodSync(inPackage, 0o755);
  copyFileSync("LICENSE", join(folder, "LICENSE"));
  writeFileSync(join(folder, "package.json"), JSON.stringify({ ...manifest, version, license: "MIT" }, null, 2));
  const printed = execFileSync("npm", ["pack", "--json", "--pack-destination", out], { cwd: folder, encoding: "utf8" });
  return JSON.parse(printed)[0].filename;
}

/** @type {string[]} */
const files = [];
/** @type {Record<string, string | undefined>} */
const optionalDependencies = {};
for (const { type, name, path, goos, goarch } of artifacts) {
  if (type === "Archive") {
    copyFileSync(path, join(out, name));
    files.push(name);
  } else if (type === "Binary") {
    const os = nodeNames[goos] ?? goos;
    const cpu = nodeNames[goarch] ?? goarch;
    const platform = `@roomscope/${os}-${cpu}`;
    const description = `Roomscope's program for ${os} on ${cpu}`;
    files.push(pack({ name: platform, description, os: [os], cpu: [cpu], preferUnplugged: true }, path));
    // Only those that were built are named, so that npm asks no registry for the rest.
    optionalDependencies[platform] = version;
  }
}
const launcher = {
  name: "roomscope",
  description: "Load tests and costs for multiplayer rooms on Cloudflare Durable Objects",
  bin: { roomscope: "bin/roomscope.mjs" },
  engines: { node: ">=18" },
  optionalDependencies,
};
files.push(pack(launcher, join("packaging", "roomscope.mjs")));

const sums = files.map((name) => {
  const sum = createHash("sha256").update(readFileSync(join(out, name)));
  return `${sum.digest("hex")}  ${name}\n`;
});
writeFileSync(join(out, "checksums.txt"), sums.join(""));
console.log([...files, "checksums.txt"].map((name) => join(out, name)).join("\n"));
