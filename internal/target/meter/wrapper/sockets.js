import { currentIncarnation } from "./incarnation.js";
import { intercept } from "./intercept.js";
import { runCloseHandler } from "./ledger.js";
import { noteOutboundSocket } from "./mocks.js";

/** @type {WeakMap<WebSocket, import("./incarnation.js").Incarnation>} */
const owners = new WeakMap();
/** @type {WeakMap<WebSocket, WeakMap<object, Function>>} Each socket's listeners, and what stands in for them. */
const standIns = new WeakMap();

const listen = WebSocket.prototype.addEventListener;

/** Meters the sockets that cannot hibernate. Sending is left untouched. */
export function meterSockets() {
  intercept(WebSocket.prototype, "accept", (accept, args, socket) => {
    accept(...args);
    adopt(socket);
  });
  for (const name of ["addEventListener", "removeEventListener"]) {
    intercept(WebSocket.prototype, name, (proceed, [type, listener, ...rest], socket) =>
      proceed(type, standInFor(socket, listener), ...rest),
    );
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

/** @param {WebSocket} socket */
function adopt(socket) {
  const incarnation = currentIncarnation();
  if (!incarnation || owners.has(socket)) return socket;
  owners.set(socket, incarnation);
  incarnation.hold("accepted socket");
  listen.call(socket, "message", () => {
    incarnation.count("messagesIn");
    incarnation.count("events");
  });
  let open = true;
  const ended = () => {
    if (!open) return;
    open = false;
    incarnation.count("events");
    incarnation.release("accepted socket");
  };
  listen.call(socket, "close", ended);
  listen.call(socket, "error", ended);
  return socket;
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
        if (!owner) return call();
        const named = () => owner.call("a socket's listener", listener, call);
        return owner.run(event.type === "close" || event.type === "error" ? () => runCloseHandler(named) : named);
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
      setNative.call(this, standInFor(this, listener));
    },
  });
}
