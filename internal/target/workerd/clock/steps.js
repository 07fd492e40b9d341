// The clock of one isolate, which Go moves in steps over a WebSocket. Package fastclock is the other end.

import { skipTo } from "./time.js";
import { nextTimer, nextTurn, wakeDueTimers } from "./timers.js";

/** An isolate that is never still is still answered for. */
const MOST_TURNS = 20;

const { accept, addEventListener: listen } = WebSocket.prototype;

let stirs = 0;
let reportedStirs = 0;

/** Notes that code has run, so that time is not skipped until what follows from it has happened. */
export function stir() {
  stirs++;
}

/**
 * @param {{ skipped: number, fire: boolean }} order
 * @returns {Promise<object>}
 */
async function step({ skipped, fire }) {
  skipTo(skipped);
  if (!fire) return {};
  stirs += wakeDueTimers();
  let seen;
  for (let turns = 0; seen !== stirs && turns < MOST_TURNS; turns++) {
    seen = stirs;
    await nextTurn();
  }
  const stirred = stirs !== reportedStirs;
  reportedStirs = stirs;
  // JSON has null for Infinity.
  return { stirred, unsettled: seen !== stirs, nextTimer: nextTimer() };
}

/**
 * Returns the entrypoint that Go connects to.
 * @param {() => object} [describe] Adds to the answer to each step that fires timers.
 */
export function clockEntrypoint(describe = () => ({})) {
  return {
    fetch() {
      const { 0: client, 1: socket } = new WebSocketPair();
      accept.call(socket);
      listen.call(socket, "message", async (event) => {
        const order = JSON.parse(String(Reflect.get(event, "data")));
        const state = await step(order);
        socket.send(JSON.stringify(order.fire ? { ...state, ...describe() } : state));
      });
      return new Response(null, { status: 101, webSocket: client });
    },
  };
}
