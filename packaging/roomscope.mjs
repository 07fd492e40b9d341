#!/usr/bin/env node
// The npm package's command. It runs the program of this platform's package, and ends as that does.

import { spawn } from "node:child_process";
import { createRequire } from "node:module";
import { constants } from "node:os";

const couldNotRun = 2;
const platform = `@roomscope/${process.platform}-${process.arch}`;

/**
 * @param {string} message
 * @returns {never}
 */
function fail(message) {
  console.error(`roomscope: ${message}`);
  process.exit(couldNotRun);
}

/** @returns {string} */
function findProgram() {
  try {
    const name = process.platform === "win32" ? "roomscope.exe" : "roomscope";
    return createRequire(import.meta.url).resolve(`${platform}/bin/${name}`);
  } catch {
    const file = `roomscope-${process.platform}-${process.arch}-VERSION.tgz`;
    return fail(`the package ${platform} is not installed. Install ${file} beside this one, without --omit=optional`);
  }
}

// A terminal's Ctrl-C reaches the program by itself, and again from here. The variable has it take those as one.
const env = { ...process.env, ROOMSCOPE_LAUNCHED: "1" };
const program = spawn(findProgram(), process.argv.slice(2), { stdio: "inherit", env });
for (const signal of /** @type {const} */ (["SIGINT", "SIGTERM", "SIGHUP"])) {
  // On Windows every signal kills, and the console has told the program already.
  process.on(signal, () => process.platform === "win32" || program.kill(signal));
}
program.on("error", (error) => fail(error.message));
program.on("exit", (code, signal) => process.exit(signal ? 128 + constants.signals[signal] : code));
