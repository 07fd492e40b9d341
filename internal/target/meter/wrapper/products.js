// What a call to D1, Workers KV, R2 or Analytics Engine is billed as. A call that fails is not counted.

import { nameOf } from "./accounts.js";
import { openCharge } from "./charges.js";
import { outsideObjects } from "./incarnation.js";
import { intercept } from "./intercept.js";
import { watchD1Statement } from "./limits.js";
import { awaitSimulator } from "./simulators.js";
import { describeStatement } from "./statements.js";
import { noteMadeTables, noteMissingTable } from "./tables.js";

/** @typedef {import("./incarnation.js").Quantity} Quantity */

/** @type {WeakSet<object>} */
const meteredPrototypes = new WeakSet();

/**
 * Meters all the objects of a class through one of them, so it does not matter how the game came by its own.
 * @param {object} instance
 * @param {(prototype: any) => void} meter
 */
export function meterClassOf(instance, meter) {
  const prototype = Object.getPrototypeOf(instance);
  if (meteredPrototypes.has(prototype)) return;
  meteredPrototypes.add(prototype);
  meter(prototype);
}

/**
 * Meters methods that each count one for a key, or for each key of a list.
 * @param {object} prototype
 * @param {string} product
 * @param {Record<string, Quantity | undefined>} methods Those with no quantity are free.
 * @param {(result: any) => void} [follow]
 */
function meterMethods(prototype, product, methods, follow) {
  for (const [name, quantity] of Object.entries(methods)) {
    const what = `${product} ${name}`;
    intercept(prototype, name, (proceed, args, binding) => {
      const charge = openCharge(what);
      const keys = name !== "complete" && Array.isArray(args[0]) ? args[0].length : 1;
      return awaitSimulator(nameOf(binding) ?? product, proceed(...args), (result) => {
        if (quantity) charge(quantity, keys);
        follow?.(result);
      });
    });
  }
}

/** @param {KVNamespace} namespace */
export function meterKv(namespace) {
  meterClassOf(namespace, (prototype) =>
    meterMethods(prototype, "KV", {
      get: "workersKvReads",
      getWithMetadata: "workersKvReads",
      put: "workersKvWrites",
      delete: "workersKvDeletes",
      deleteBulk: "workersKvDeletes",
      list: "workersKvLists",
    }),
  );
}

/** @param {R2Bucket} bucket */
export function meterR2(bucket) {
  meterClassOf(bucket, (prototype) => {
    meterMethods(prototype, "R2", { put: "r2ClassA", list: "r2ClassA", head: "r2ClassB", delete: undefined });
    meterMethods(prototype, "R2", { get: "r2ClassB" }, meterBody);
    meterMethods(prototype, "R2", { createMultipartUpload: "r2ClassA" }, meterUpload);
    intercept(prototype, "resumeMultipartUpload", (resume, args) => meterUpload(resume(...args)));
  });
}

/** @param {R2MultipartUpload} upload */
function meterUpload(upload) {
  meterClassOf(upload, (prototype) =>
    meterMethods(prototype, "R2", { uploadPart: "r2ClassA", complete: "r2ClassA", abort: undefined }),
  );
  return upload;
}

/**
 * Reading an object's body is free, and is more waiting.
 * @param {R2Object | null} object
 */
function meterBody(object) {
  if (!object) return;
  meterClassOf(object, (prototype) => {
    for (const reader of ["arrayBuffer", "blob", "bytes", "json", "text"]) {
      intercept(prototype, reader, (read, args) => awaitSimulator("R2", read(...args)));
    }
  });
}

/**
 * first, raw and exec drop the counts of rows, so they are read further down, in the two methods by which workerd's
 * D1 client sends every statement. The second is used under the flag d1_binding_jsrpc.
 * @param {D1Database} database
 */
export function meterD1(database) {
  meterClassOf(database.withSession(), (session) => {
    intercept(session, "_send", (send, args) => {
      const statements = [args[1]].flat();
      const values = Array.isArray(args[1]) ? args[2] : [args[2]];
      for (const [index, statement] of statements.entries()) watchD1Statement(statement, values?.[index]);
      return chargeRows(statements, () => send(...args));
    });
    intercept(session, "_queryOrThrow", (send, args) => {
      for (const query of args[0].queries) watchD1Statement(query.sql, query.params);
      const statements = args[0].queries.map((/** @type {{ sql: string }} */ query) => query.sql);
      return chargeRows(statements, () => send(...args));
    });
  });
}

/**
 * @param {string[]} statements
 * @param {() => Promise<any>} send
 */
function chargeRows(statements, send) {
  const charges = statements.map((statement) => openCharge(describeStatement(statement)));
  // The client's own requests are part of this one wait. A session does not tell which binding it is of.
  const answered = outsideObjects(send).catch((error) => {
    noteMissingTable(error);
    throw error;
  });
  return awaitSimulator("D1", answered, (answer) => {
    noteMadeTables(statements);
    for (const [index, result] of [answer].flat().entries()) {
      if (result?.error) noteMissingTable(result);
      const charge = charges[index] ?? charges.at(-1);
      charge?.("d1RowsRead", result?.meta?.rows_read ?? 0);
      charge?.("d1RowsWritten", result?.meta?.rows_written ?? 0);
    }
  });
}

/** @param {AnalyticsEngineDataset} dataset */
export function meterAnalytics(dataset) {
  /** @param {object} owner */
  const meter = (owner) =>
    intercept(owner, "writeDataPoint", (write, args) => {
      write(...args);
      openCharge("Analytics Engine writeDataPoint")("analyticsPoints");
    });
  if (Object.hasOwn(dataset, "writeDataPoint")) meter(dataset);
  else meterClassOf(dataset, meter);
}
