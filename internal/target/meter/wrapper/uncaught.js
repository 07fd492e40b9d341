// workerd prints nothing about an error that the Worker does not catch.

const MAX_PENDING_REJECTIONS = 20;

/** @type {Map<Promise<unknown>, unknown>} */
const rejections = new Map();
/** @type {Set<unknown>} What was printed since the last drain. */
const printed = new Set();

// Taken before the Worker's own code can replace it.
const print = console.error.bind(console);

/** @param {unknown} error */
export function printUncaught(error) {
  try {
    const text = String(Object(error).stack ?? error);
    if (printed.has(text)) return;
    printed.add(text);
    const lines = text.split("\n").filter((line) => !/^\s+at .*(roomscope-meter|node-internal:)/.test(line));
    print(`Uncaught ${lines.join("\n")}`);
  } catch {
    print("Uncaught exception that has no text");
  }
}

/** The runtime can report a rejection just before it is handled, so each waits for the next drain. */
export function watchRejections() {
  addEventListener("unhandledrejection", ({ promise, reason }) => {
    if (rejections.size < MAX_PENDING_REJECTIONS) rejections.set(promise, reason);
  });
  addEventListener("rejectionhandled", ({ promise }) => {
    rejections.delete(promise);
  });
}

export function printRejections() {
  for (const reason of rejections.values()) printUncaught(reason);
  rejections.clear();
  printed.clear();
}
