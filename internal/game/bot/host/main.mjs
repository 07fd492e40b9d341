// Runs bots for one of Roomscope's loops. It reads frames on standard input, and ends when that does.

import { compileFunction } from "node:vm";
import { setSkew } from "./clock.mjs";
import { globalNames, globalsFor, unfinishedWork } from "./globals.mjs";
import { forgetRoom, newPlayer } from "./player.mjs";
import { current, Run, runs, waits } from "./run.mjs";
import { sockets } from "./socket.mjs";
import { emit, flush } from "./wire.mjs";

/** @import { Order } from "./wire.mjs" */

const headerBytes = 17;
const frameOrder = 0;
const frameText = 1;
const mostAhead = 1 << 20;

/** @type {{ instantiate: Function, env: Record<string, string> }[]} */
const bots = [];
/** @type {Buffer[]} */
const chunks = [];
let arrived = 0;
/** @type {Buffer} */
let input = Buffer.alloc(0);
let offset = 0;
let paused = false;
/** Counts the times that promises have had their turn. */
let round = 1;
let syncs = 0;

process.stdin.on("data", (/** @type {Buffer} */ chunk) => {
  chunks.push(chunk);
  arrived += chunk.length;
  if (!paused) read();
  // A backlog waits in Roomscope, which bounds it.
  else if (arrived > mostAhead) process.stdin.pause();
});
process.stdin.on("end", () => process.exit(0));
process.on("uncaughtException", (error) => current.run?.threw(error));
process.on("unhandledRejection", (error) => current.run?.threw(error));
// A library can find the real console, which must not write between the events.
globalThis.console = new console.Console(process.stderr);

function read() {
  paused = false;
  round++;
  for (;;) {
    const left = input.length - offset;
    const frameBytes = headerBytes + (left < headerBytes ? 0 : input.readUInt32LE(offset));
    if (frameBytes > left) {
      const lacking = frameBytes - left;
      if (arrived < lacking) {
        process.stdin.resume();
        return;
      }
      takeChunks(lacking);
    } else if (!readFrame(offset + frameBytes)) {
      paused = true;
      setImmediate(read);
      return;
    }
  }
}

/**
 * Takes no more than the next frame needs, so that a host that is behind never copies its whole backlog.
 * @param {number} lacking
 */
function takeChunks(lacking) {
  const parts = offset < input.length ? [input.subarray(offset)] : [];
  while (lacking > 0) {
    const chunk = /** @type {Buffer} */ (chunks.shift());
    parts.push(chunk);
    lacking -= chunk.length;
    arrived -= chunk.length;
  }
  input = parts.length === 1 ? parts[0] : Buffer.concat(parts);
  offset = 0;
}

/**
 * Reports false if promises must have their turn first, as they do between a browser's events.
 * @param {number} end
 * @returns {boolean}
 */
function readFrame(end) {
  const kind = input[offset + 4];
  const heard = input.readDoubleLE(offset + 9);
  const start = offset + headerBytes;
  if (kind === frameOrder) {
    // Alone in its round, so that an exception that nobody catches is known to be this run's.
    if (current.round === round) return false;
    offset = end;
    obey(JSON.parse(input.toString("utf8", start, end)), heard);
    return false;
  }
  const socket = sockets.get(input.readUInt32LE(offset + 5));
  if (socket?.run.round === round) return false;
  offset = end;
  if (socket) {
    socket.run.round = round;
    current.round = round;
    socket.run.wake(heard);
    socket.heard(kind === frameText ? input.toString("utf8", start, end) : new Uint8Array(input.subarray(start, end)));
  }
  return true;
}

/**
 * @param {Order} order
 * @param {number} heard
 */
function obey(order, heard) {
  switch (order.op) {
    case "load": {
      const body = `"use strict"; return async () => {\n${order.text}\n}`;
      const options = { filename: `roomscope-bot-${bots.length}`, lineOffset: -1 };
      bots.push({ instantiate: compileFunction(body, globalNames, options), env: order.env ?? {} });
      break;
    }
    case "start":
      start(order);
      break;
    case "stop":
      runs.get(order.run)?.stop();
      break;
    case "end":
      runs.get(order.run)?.end();
      break;
    case "forget":
      forgetRoom(order.text ?? "");
      break;
    case "clock":
      setSkew(order.millis ?? 0);
      break;
    case "sync":
      if (syncs++ === 0) answerSyncs();
      break;
    case "settle":
      waits.get(order.id)?.(order, heard);
      break;
    default:
      sockets.get(order.id)?.changed(order, heard);
  }
}

function answerSyncs() {
  if (unfinishedWork.count > 0) {
    setTimeout(answerSyncs, 1);
    return;
  }
  for (; syncs > 0; syncs--) emit({ op: "synced" });
  flush();
}

/**
 * Gives a player a copy of the bot's modules, since a game's client often keeps its state in one.
 * @param {Order} order
 */
async function start(order) {
  const run = new Run(order.run, order.start);
  const { instantiate, env } = bots[order.start.bot];
  const { player, kept } = newPlayer(run);
  run.wake(0);
  try {
    const globals = globalsFor(run, kept, env);
    await instantiate(...globalNames.map((name) => globals[name]))();
    const play = globals.__roomscope.play;
    if (typeof play !== "function") throw new TypeError("its default export is not a function");
    await play(player);
    run.emit({ op: "returned" });
  } catch (error) {
    run.threw(error);
  }
}
