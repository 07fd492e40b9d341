// A browser's WebSocket, whose connection is Roomscope's.

import { nextId } from "./run.mjs";
import { base64 } from "./wire.mjs";

/** @import { Run } from "./run.mjs" */
/** @import { Order } from "./wire.mjs" */

/** @type {Map<number, Link>} */
export const sockets = new Map();

const states = { CONNECTING: 0, OPEN: 1, CLOSING: 2, CLOSED: 3 };
const noCloseFrame = 1006;

/** Node's own events take longer to make than most messages do to parse. */
export class SocketEvent {
  /** @type {unknown} */
  target = null;

  /**
   * @param {string} type
   * @param {any} [fields]
   */
  constructor(type, fields) {
    this.type = type;
    this.data = fields?.data;
    if (type === "close") {
      Object.assign(this, { code: fields?.code, reason: fields?.reason, wasClean: fields?.wasClean });
    } else if (type === "error") {
      this.message = fields?.message;
    }
  }

  get currentTarget() {
    return this.target;
  }

  get timeStamp() {
    return performance.now();
  }

  preventDefault() {}
  stopPropagation() {}
}

/** @typedef {{ type: string, listener: any, once: boolean }} Listening */

/** The side of a socket that the bot does not see. */
class Link {
  id = nextId();
  /** @type {Listening[]} */
  listeners = [];
  /** @type {Promise<unknown> | undefined} Set while a Blob, and what was sent after it, has yet to leave. */
  sending;
  forget = () => sockets.delete(this.id);

  /**
   * @param {Run} run
   * @param {WebSocket} socket
   */
  constructor(run, socket) {
    this.run = run;
    this.socket = socket;
    if (run.ended) return;
    sockets.set(this.id, this);
    run.onEnd.add(this.forget);
  }

  /** @param {string | Uint8Array} message */
  heard(message) {
    const { socket } = this;
    if (socket.readyState !== states.OPEN) return;
    const event = new SocketEvent("message");
    if (typeof message === "string") event.data = message;
    else event.data = socket.binaryType === "arraybuffer" ? message.buffer : new Blob([message]);
    this.dispatch(event, socket.onmessage);
  }

  /**
   * @param {Order} order
   * @param {number} heard
   */
  changed(order, heard) {
    const { socket } = this;
    this.run.wake(heard);
    if (order.op === "opened") {
      if (socket.readyState !== states.CONNECTING) return;
      socket.readyState = states.OPEN;
      socket.protocol = order.text ?? "";
      this.dispatch(new SocketEvent("open"), socket.onopen);
      return;
    }
    this.forget();
    this.run.onEnd.delete(this.forget);
    socket.readyState = states.CLOSED;
    const wasClean = order.code !== noCloseFrame;
    if (!wasClean) {
      this.dispatch(new SocketEvent("error", { message: order.text ?? "connection dropped" }), socket.onerror);
    }
    const reason = wasClean ? (order.text ?? "") : "";
    this.dispatch(new SocketEvent("close", { code: order.code, reason, wasClean }), socket.onclose);
  }

  /**
   * @param {SocketEvent} event
   * @param {Function | null} handler
   */
  dispatch(event, handler) {
    event.target = this.socket;
    // The list is replaced and never changed, so a listener that is added now hears only the next event.
    const { listeners } = this;
    if (handler) this.run.guard(handler, this.socket, event);
    for (const listening of listeners) {
      const { type, listener } = listening;
      if (type !== event.type || (listeners !== this.listeners && !this.listeners.includes(listening))) continue;
      if (listening.once) this.socket.removeEventListener(type, listener);
      if (typeof listener === "function") this.run.guard(listener, this.socket, event);
      else this.run.guard(listener.handleEvent, listener, event);
    }
  }

  /** @param {unknown} data */
  send(data) {
    const { id } = this;
    if (data instanceof ArrayBuffer || ArrayBuffer.isView(data)) {
      this.run.emit({ op: "send", id, binary: true, bytes: base64(data) });
    } else {
      this.run.emit({ op: "send", id, text: String(data) });
    }
  }
}

class WebSocket {
  #link;
  readyState = states.CONNECTING;
  protocol = "";
  extensions = "";
  bufferedAmount = 0;
  binaryType = "blob";
  /** @type {Function | null} */
  onopen = null;
  /** @type {Function | null} */
  onmessage = null;
  /** @type {Function | null} */
  onerror = null;
  /** @type {Function | null} */
  onclose = null;

  /**
   * @param {Run} run
   * @param {string | URL} url
   * @param {any} [options] Subprotocols or, as in Node, an object with `protocols` and `headers`.
   */
  constructor(run, url, options) {
    const address = new URL(url, `${run.start.url}/`);
    this.url = address.href.replace(/^http/, "ws");
    const hasFields = options && typeof options === "object" && !Array.isArray(options);
    const protocols = [(hasFields ? options.protocols : options) ?? []].flat().map(String);
    if (protocols.some((name) => !/^[\w!#$%&'*+.^`|~-]+$/.test(name))) {
      throw new DOMException("A subprotocol has a character that none may.", "SyntaxError");
    }
    const headers = hasFields && options.headers ? [...new Headers(options.headers)] : undefined;
    this.#link = new Link(run, this);
    run.emit({ op: "connect", id: this.#link.id, url: this.url, protocols, headers });
  }

  /** @param {unknown} data */
  send(data) {
    if (this.readyState === states.CONNECTING) {
      throw new DOMException("The WebSocket is still connecting.", "InvalidStateError");
    }
    const link = this.#link;
    if (this.readyState !== states.OPEN) {
      link.run.emit({ op: "unsent" });
      return;
    }
    if (!link.sending && !(data instanceof Blob)) {
      link.send(data);
      return;
    }
    const sending = Promise.all([data instanceof Blob ? data.arrayBuffer() : data, link.sending]).then(([ready]) => {
      link.send(ready);
      if (link.sending === sending) link.sending = undefined;
    });
    link.sending = sending;
  }

  close(code = 1000, reason = "") {
    if (code !== 1000 && !(code >= 3000 && code <= 4999)) {
      throw new DOMException("A close code is 1000, or from 3000 to 4999.", "InvalidAccessError");
    }
    if (this.readyState >= states.CLOSING) return;
    this.readyState = states.CLOSING;
    this.#link.run.emit({ op: "close", id: this.#link.id, code: Math.trunc(code), text: String(reason) });
  }

  /**
   * @param {string} type
   * @param {unknown} listener
   * @param {{ once?: boolean, signal?: AbortSignal }} [options]
   */
  addEventListener(type, listener, options) {
    const link = this.#link;
    const known = link.listeners.some((other) => other.type === type && other.listener === listener);
    if (!listener || known || options?.signal?.aborted) return;
    link.listeners = [...link.listeners, { type, listener, once: Boolean(options?.once) }];
    options?.signal?.addEventListener("abort", () => this.removeEventListener(type, listener), { once: true });
  }

  /**
   * @param {string} type
   * @param {unknown} listener
   */
  removeEventListener(type, listener) {
    const link = this.#link;
    link.listeners = link.listeners.filter((other) => other.type !== type || other.listener !== listener);
  }
}
Object.assign(WebSocket.prototype, states);

/**
 * Returns a run's own constructor. It is bound and no subclass, so that all sockets have one shape and stay quick.
 * @param {Run} run
 * @returns {Function}
 */
export function webSocketFor(run) {
  return Object.assign(WebSocket.bind(null, run), states, { prototype: WebSocket.prototype });
}
