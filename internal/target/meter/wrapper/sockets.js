import { accountOfCall, attributing, currentOrigin, resolve, within } from "./accounts.js";
import { accountOfSocketEvent } from "./events.js";
import { currentIncarnation } from "./incarnation.js";
import { intercept } from "./intercept.js";
import { runCloseHandler } from "./ledger.js";
import { noteOutboundSocket } from "./mocks.js";
import { isFast } from "./pace.js";
import { eitherPlace, NOWHERE, placeOfCall, placeOfHandler } from "./places.js";

/** @type {WeakMap<WebSocket, import("./incarnation.js").Incarnation>} */
const owners = new WeakMap();
/** @type {WeakMap<WebSocket, WeakMap<object, Function>>} Each socket's listeners, and what stands in for them. */
const standIns = new WeakMap();
/** @type {WeakMap<WebSocket, import("./accounts.js").Why>} What set off the work that opened each socket. */
const openedFor = new WeakMap();
/** @type {WeakMap<WebSocket, Map<string, import("./places.js").Place>>} Where it was first listened to, by event. */
const listenedAt = new WeakMap();
/** @type {WeakMap<Event, import("./accounts.js").Account>} */
const accounts = new WeakMap();

const OPEN = 1;

const listen = WebSocket.prototype.addEventListener;

/** Meters the sockets that cannot hibernate. Sending is left untouched. */
export function meterSockets() {
  intercept(WebSocket.prototype, "accept", (accept, args, socket) => {
    accept(...args);
    adopt(socket);
  });
  for (const name of ["addEventListener", "removeEventListener"]) {
    intercept(WebSocket.prototype, name, (proceed, [type, listener, ...rest], socket) => {
      if (name === "addEventListener") noteListener(socket, type);
      return proceed(type, standInFor(socket, listener), ...rest);
    });
  }
  for (const name of ["onopen", "onmessage", "onclose", "onerror"]) meterListenerProperty(name);

  // A socket made with `new WebSocket(url)` is accepted from the start.
  const MeteredWebSocket = new Proxy(WebSocket, {
    construct(target, args, newTarget) {
      const socket = Reflect.construct(target, args, newTarget);
      noteOutboundSocket(socket);
      return adopt(socket);
    },
  });
  Object.defineProperty(WebSocket.prototype, "constructor", { value: MeteredWebSocket });
  Object.defineProperty(globalThis, "WebSocket", { value: MeteredWebSocket, writable: true, configurable: true });
}

/**
 * Notes whether an object has an open socket that can hibernate, and returns what to call when one of them ends.
 * @param {import("./incarnation.js").Incarnation} incarnation
 * @param {DurableObjectState} ctx
 */
export function watchHibernatableSockets(incarnation, ctx) {
  const list = ctx.getWebSockets.bind(ctx);
  intercept(ctx, "acceptWebSocket", (accept, args) => {
    accept(...args);
    incarnation.hasHibernatableSocket = true;
  });
  /** @param {unknown} [ended] */
  const look = (ended) => {
    if (!isFast()) return;
    incarnation.hasHibernatableSocket = list().some((socket) => socket !== ended && socket.readyState === OPEN);
  };
  look();
  return look;
}

/** @param {WebSocket} socket */
function adopt(socket) {
  const incarnation = currentIncarnation();
  if (attributing) openedFor.set(socket, currentOrigin().why);
  if (!incarnation || owners.has(socket)) return socket;
  owners.set(socket, incarnation);
  const holder = accountOfCall("accept()ed socket");
  incarnation.hold("accepted socket", holder);
  listen.call(socket, "message", (event) => {
    incarnation.count("messagesIn", 1, accountOf(socket, event));
    incarnation.noteEvent();
  });
  let open = true;
  const ended = () => {
    if (!open) return;
    open = false;
    incarnation.noteEvent();
    incarnation.release("accepted socket", holder);
  };
  listen.call(socket, "close", ended);
  listen.call(socket, "error", ended);
  return socket;
}

/**
 * @param {WebSocket} socket
 * @param {string} type
 */
function noteListener(socket, type) {
  if (!attributing) return;
  const places = listenedAt.get(socket) ?? new Map();
  listenedAt.set(socket, places);
  if (!places.has(type)) places.set(type, placeOfCall());
}

/**
 * Returns the same account to all who hear of an event.
 * @param {WebSocket} socket
 * @param {Event} event
 */
function accountOf(socket, event) {
  if (!attributing) return undefined;
  if (!accounts.has(event)) {
    const owner = owners.get(socket);
    const handler = event.type === "message" ? "webSocketMessage" : "webSocketClose";
    const ofClass = owner ? placeOfHandler(owner.instance, handler) : NOWHERE;
    const place = eitherPlace(listenedAt.get(socket)?.get(event.type), ofClass);
    accounts.set(event, accountOfSocketEvent(event, place, resolve(openedFor.get(socket) ?? {}).root));
  }
  return accounts.get(event);
}

/**
 * The runtime calls listeners with no async context, so their timers would belong to nobody.
 * @param {WebSocket} socket
 * @param {any} listener
 */
function standInFor(socket, listener) {
  if (Object(listener) !== listener) return listener;
  const known = standIns.get(socket) ?? new WeakMap();
  standIns.set(socket, known);
  if (!known.has(listener)) {
    known.set(
      listener,
      /** @this {unknown} @param {Event} event */
      function (event) {
        const call = () => (typeof listener === "function" ? listener.call(this, event) : listener.handleEvent(event));
        const owner = owners.get(socket);
        const origin = accountOf(socket, event)?.origin;
        if (!owner) return within(origin, call);
        const named = () => owner.call("a socket's listener", listener, call);
        const closes = event.type === "close" || event.type === "error";
        return within(origin, () => owner.run(closes ? () => runCloseHandler(named) : named));
      },
    );
  }
  return known.get(listener);
}

/** @param {string} name */
function meterListenerProperty(name) {
  const setNative = Object.getOwnPropertyDescriptor(WebSocket.prototype, name)?.set;
  if (!setNative) return;
  /** @type {WeakMap<WebSocket, unknown>} */
  const assigned = new WeakMap();
  Object.defineProperty(WebSocket.prototype, name, {
    get() {
      return assigned.get(this) ?? null;
    },
    set(listener) {
      assigned.set(this, listener);
      noteListener(this, name.slice("on".length));
      setNative.call(this, standInFor(this, listener));
    },
  });
}
