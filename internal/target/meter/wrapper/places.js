// Where in the bundle something happened. Go turns these places into the user's lines: see places.go.

/**
 * @typedef {{ module: string, line: number, column: number } | { code: string, within: string }} Position
 * A frame of a stack, or the text of a function and of its class.
 */
/** @typedef {{ id: number, positions: Position[] }} Place Its positions are in order, the most telling first. */

/** Enough to get out of the meter, the runtime's own modules and a library such as an ORM. */
const DEEPEST_STACK = 40;
/** After this many, a new stack is known by its innermost frame alone, of which the code has only so many. */
const MOST_PLACES = 10_000;
const NOT_THE_GAMES = /roomscope-meter|^(node|cloudflare|workerd)(-internal)?:/;

/** The methods by which libraries such as partyserver hand an event on to the game. */
const HOOKS = new Map([
  ["webSocketMessage", ["onMessage"]],
  ["webSocketClose", ["onClose"]],
  ["webSocketError", ["onError"]],
  ["alarm", ["onAlarm"]],
  ["fetch", ["onConnect", "onRequest"]],
]);

// Taken before the Worker's own code can replace them.
/** @type {any} */
const NativeError = Error;
const { captureStackTrace } = NativeError;
const sourceOf = Function.prototype.toString;

/** @type {Place} */
export const NOWHERE = { id: 0, positions: [] };

/** @type {Map<string, Place>} */
const places = new Map();
/** @type {Place[]} */
let untold = [];
/** @type {WeakMap<object, Map<string, Place>>} By class, or by the Worker's object of handlers, and then by name. */
const handlers = new WeakMap();

/** Returns the places that are new since the last call. */
export function takePlaces() {
  const taken = untold;
  untold = [];
  return taken;
}

/** Returns the game's part of the present stack, if it has one. */
export function placeOfCall() {
  const frames = captureFrames().filter((frame) => !NOT_THE_GAMES.test(frame.getFileName() ?? "node:"));
  if (frames.length === 0) return undefined;
  const known = places.get(keyOf(frames));
  if (known) return known;
  const kept = places.size < MOST_PLACES ? frames : frames.slice(0, 1);
  return placeFor(keyOf(kept), () =>
    kept.map((frame) => ({
      module: frame.getFileName(),
      line: frame.getLineNumber(),
      column: frame.getColumnNumber(),
    })),
  );
}

/**
 * Returns the game's part of the stack of an error, if it has one.
 * @param {unknown} error
 */
export function placeOfError(error) {
  const frames = String(Object(error).stack).matchAll(/([^\s(]+):(\d+):(\d+)\)?$/gm);
  const positions = [...frames]
    .map(([, module, line, column]) => ({ module, line: Number(line), column: Number(column) }))
    .filter(({ module }) => !NOT_THE_GAMES.test(module));
  return positions.length > 0 ? placeFor(JSON.stringify(positions), () => positions) : undefined;
}

/**
 * Returns the place of a handler. Where that is a library's, the game's hook stands for it, or else the game's class.
 * @param {any} owner An instance, or the Worker's object of handlers.
 * @param {string} name
 */
export function placeOfHandler(owner, name) {
  const Class = owner.constructor === Object ? undefined : owner.constructor;
  const byName = handlers.get(Class ?? owner) ?? new Map();
  handlers.set(Class ?? owner, byName);
  if (!byName.has(name)) {
    const methods = [name, ...(HOOKS.get(name) ?? [])].flatMap((method) => positionOfMethod(owner, method) ?? []);
    const positions = typeof Class === "function" ? [...methods, { code: textOf(Class), within: "" }] : methods;
    const place = placeFor(JSON.stringify(positions), () => positions);
    byName.set(name, place);
  }
  return /** @type {Place} */ (byName.get(name));
}

/**
 * Returns a place that is the first, unless only the second is in the game's own source.
 * @param {Place | undefined} first
 * @param {Place} second
 */
export function eitherPlace(first, second) {
  if (!first) return second;
  return placeFor(`${first.id} or ${second.id}`, () => [...first.positions, ...second.positions]);
}

/**
 * @param {string} key
 * @param {() => Position[]} describe
 */
function placeFor(key, describe) {
  let place = places.get(key);
  if (!place) {
    place = { id: places.size + 1, positions: describe() };
    places.set(key, place);
    untold.push(place);
  }
  return place;
}

/** @param {any[]} frames */
function keyOf(frames) {
  let key = "";
  for (const frame of frames) key += `${frame.getPosition()} `;
  return key + frames[0].getFileName();
}

/**
 * Returns V8's call sites, whatever the game has set for its own errors.
 * @returns {any[]}
 */
function captureFrames() {
  const { prepareStackTrace, stackTraceLimit } = NativeError;
  Reflect.set(NativeError, "prepareStackTrace", keepFrames);
  Reflect.set(NativeError, "stackTraceLimit", DEEPEST_STACK);
  try {
    const holder = { stack: undefined };
    captureStackTrace(holder, placeOfCall);
    return Array.isArray(holder.stack) ? holder.stack : [];
  } finally {
    Reflect.set(NativeError, "prepareStackTrace", prepareStackTrace);
    Reflect.set(NativeError, "stackTraceLimit", stackTraceLimit);
  }
}

/** @type {(error: unknown, frames: unknown[]) => unknown[]} */
const keepFrames = (_, frames) => frames;

/**
 * Finds a method without running a getter.
 * @param {object} instance
 * @param {string} name
 */
function positionOfMethod(instance, name) {
  for (let owner = instance; owner; owner = Object.getPrototypeOf(owner)) {
    const property = Object.getOwnPropertyDescriptor(owner, name);
    if (property) return { code: textOf(property.get ?? property.value), within: textOf(owner.constructor) };
  }
  return undefined;
}

/** @param {unknown} code */
function textOf(code) {
  return typeof code === "function" ? sourceOf.call(code) : "";
}
