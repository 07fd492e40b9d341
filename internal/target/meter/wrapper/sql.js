import { openCharge } from "./charges.js";
import { intercept } from "./intercept.js";
import { execWatched } from "./limits.js";
import { describeStatement } from "./statements.js";

/** @typedef {import("./incarnation.js").Incarnation} Incarnation */

/** @type {WeakMap<object, () => void>} For each cursor and iterator, what counts the rows it has touched since. */
const tallies = new WeakMap();
/** @type {WeakSet<object>} */
const meteredPrototypes = new WeakSet();

/**
 * @param {Incarnation} incarnation
 * @param {SqlStorage} sql
 */
export function meterSql(incarnation, sql) {
  intercept(sql, "exec", (exec, args) => {
    const charge = openCharge(describeStatement(args[0]), incarnation);
    if (!/;\s*\S/.test(args[0])) return follow(charge, execWatched(exec, args));
    // A cursor knows only of the last statement. SQLite's own total has the others' rows, though not their indexes.
    const changes = () => exec("SELECT total_changes() AS n").one().n;
    const before = changes();
    const cursor = follow(charge, execWatched(exec, args));
    const inLastStatement = cursor.rowsWritten > 0 ? exec("SELECT changes() AS n").one().n : 0;
    const inEarlierStatements = changes() - before - (endsWithChange(args[0]) ? inLastStatement : 0);
    charge("rowsWritten", Math.max(0, inEarlierStatements));
    return cursor;
  });
}

/**
 * After a last statement that alters the schema, changes() still tells of the statement before it.
 * @param {string} query
 */
function endsWithChange(query) {
  return !/;\s*(create|alter|drop)\b[^;]*;?\s*$/i.test(query);
}

/**
 * A cursor does its work as it is read, and cannot be asked from outside its object, so it is counted at each step.
 * @param {import("./charges.js").Charge} charge
 * @param {SqlStorageCursor<any>} cursor
 */
function follow(charge, cursor) {
  let read = 0;
  let written = 0;
  const tally = () => {
    const { rowsRead, rowsWritten } = cursor;
    charge("rowsRead", rowsRead - read);
    charge("rowsWritten", rowsWritten - written);
    read = rowsRead;
    written = rowsWritten;
  };
  tally();
  return tallyOnEachStep(cursor, tally);
}

/**
 * @template {object} T
 * @param {T} rows A cursor, or an iterator over one.
 * @param {() => void} tally
 */
function tallyOnEachStep(rows, tally) {
  tallies.set(rows, tally);
  const prototype = Object.getPrototypeOf(rows);
  if (!meteredPrototypes.has(prototype)) {
    meteredPrototypes.add(prototype);
    for (const name of ["next", "one", "toArray", "raw", Symbol.iterator]) {
      if (!Object.hasOwn(prototype, name)) continue;
      intercept(prototype, name, name === "raw" || name === Symbol.iterator ? passOnTally : stepAndTally);
    }
  }
  return rows;
}

/** @type {Parameters<typeof intercept>[2]} */
function stepAndTally(step, args, rows) {
  try {
    return step(...args);
  } finally {
    tallies.get(rows)?.();
  }
}

/** @type {Parameters<typeof intercept>[2]} */
function passOnTally(iterate, args, rows) {
  const iterator = iterate(...args);
  const tally = tallies.get(rows);
  return tally ? tallyOnEachStep(iterator, tally) : iterator;
}
