// Watches the RPC calls that objects make. A stub has no method to intercept, since it makes one up for any name,
// and a proxy in its place would fail the runtime's type checks. So each gets a proxy for a prototype.

import * as workers from "cloudflare:workers";
import { attributing, nameBinding, nameOf } from "./accounts.js";
import { currentIncarnation } from "./incarnation.js";
import { intercept } from "./intercept.js";
import { meterClassOf } from "./products.js";
import { sendCall } from "./sessions.js";

const RpcProperty = Reflect.get(workers, "RpcProperty");

/** @type {Map<object, object>} For each class of stub, the prototype that watches it. */
const watchers = new Map();

/**
 * Watches the stubs that objects get from any namespace.
 * @param {DurableObjectNamespace} namespace
 */
export function watchStubsOf(namespace) {
  let owner = namespace;
  while (!Object.hasOwn(Object.getPrototypeOf(owner), "get")) owner = Object.getPrototypeOf(owner);
  meterClassOf(owner, (prototype) => {
    for (const name of ["get", "getByName"]) {
      intercept(prototype, name, (get, args, from) => {
        const stub = get(...args);
        nameBinding(stub, nameOf(from));
        return isWatched() ? watchCallsOf(stub) : stub;
      });
    }
  });
}

/** The Worker's time is not billed, so its calls matter only for what they set off. */
function isWatched() {
  return attributing || currentIncarnation() !== undefined;
}

/** @param {object} stub */
export function watchCallsOf(stub) {
  const prototype = Object.getPrototypeOf(stub);
  const watcher = watchers.get(prototype) ?? newWatcher(prototype);
  watchers.set(prototype, watcher);
  return Object.setPrototypeOf(stub, watcher);
}

/** @param {object} prototype */
function newWatcher(prototype) {
  const inherited = new Set();
  for (let owner = prototype; owner; owner = Object.getPrototypeOf(owner)) {
    for (const name of Object.getOwnPropertyNames(owner)) inherited.add(name);
  }
  /** @type {object} */
  const watcher = new Proxy(Object.create(prototype), {
    get(_, name, stub) {
      if (typeof name === "symbol" || inherited.has(name) || stub === watcher) {
        return Reflect.get(prototype, name, stub);
      }
      // The runtime makes a method up only if no prototype answers.
      Object.setPrototypeOf(stub, prototype);
      try {
        const method = stub[name];
        return method instanceof RpcProperty && isWatched() ? watchMethod(stub, name, method) : method;
      } finally {
        Object.setPrototypeOf(stub, watcher);
      }
    },
  });
  return watcher;
}

/**
 * @param {any} stub
 * @param {string} name
 * @param {any} method It is also the promise of a property of that name.
 */
function watchMethod(stub, name, method) {
  return new Proxy(method, {
    apply(_, __, args) {
      return sendCall(stub, name, args, (lent) => Reflect.apply(method, stub, lent));
    },
    get(_, member) {
      const value = method[member];
      return member === "then" || member === "catch" || member === "finally" ? value.bind(method) : value;
    },
  });
}
