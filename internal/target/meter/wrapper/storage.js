import { intercept } from "./intercept.js";
import { countTableRows, meterSql } from "./sql.js";
import { keyValueTariff, sqliteTariff } from "./tariffs.js";

/** @typedef {import("./incarnation.js").Incarnation} Incarnation */
/** @typedef {import("./tariffs.js").Tariff} Tariff */

/**
 * @param {Incarnation} incarnation
 * @param {DurableObjectStorage} storage
 * @param {"sqlite" | "key-value"} backend
 */
export function meterStorage(incarnation, storage, backend) {
  const tariff = backend === "sqlite" ? sqliteTariff : keyValueTariff;
  // This goes first, to keep hold of methods that are not yet metered.
  meterDeleteAll(incarnation, storage, tariff);
  meterAsyncKeys(incarnation, storage, tariff);
  intercept(storage, "transaction", (transact, [body, ...rest]) =>
    transact(
      (/** @type {DurableObjectTransaction} */ transaction) => {
        meterAsyncKeys(incarnation, transaction, tariff);
        return body(transaction);
      },
      ...rest,
    ),
  );
  if (backend === "sqlite") {
    meterSql(incarnation, storage.sql);
    meterSyncKeys(incarnation, storage.kv);
  }
}

/**
 * @param {Incarnation} incarnation
 * @param {DurableObjectStorage | DurableObjectTransaction} store
 * @param {Tariff} tariff
 */
function meterAsyncKeys(incarnation, store, tariff) {
  /** @type {(name: string, note: (result: any, args: any[]) => void) => void} */
  const onSuccess = (name, note) =>
    intercept(store, name, (proceed, args) =>
      proceed(...args).then((/** @type {unknown} */ result) => {
        note(result, args);
        return result;
      }),
    );
  onSuccess("get", (result, [keys]) => {
    if (Array.isArray(keys)) incarnation.count(...tariff.get([...result], keys.length));
    else incarnation.count(...tariff.get(result === undefined ? [] : [[keys, result]], 1));
  });
  onSuccess("list", (found) => incarnation.count(...tariff.list([...found])));
  onSuccess("put", (_, [key, value]) => {
    const entries = typeof key === "object" ? key : { [key]: value };
    incarnation.count(...tariff.put(Object.entries(entries).filter((entry) => entry[1] !== undefined)));
  });
  onSuccess("delete", (found, [keys]) => {
    incarnation.count(...tariff.delete(Number(found), Array.isArray(keys) ? keys.length : 1));
  });
  onSuccess("setAlarm", (_, [time]) => {
    incarnation.count(...tariff.setAlarm);
    incarnation.alarmAt = Math.floor(Number(time));
  });
  onSuccess("deleteAlarm", () => {
    incarnation.alarmAt = 0;
  });
}

/**
 * @param {Incarnation} incarnation
 * @param {SyncKvStorage} kv
 */
function meterSyncKeys(incarnation, kv) {
  /** @type {(name: string, note: (result: any) => void) => void} */
  const onSuccess = (name, note) =>
    intercept(kv, name, (proceed, args) => {
      const result = proceed(...args);
      note(result);
      return result;
    });
  onSuccess("get", () => incarnation.count("rowsRead"));
  onSuccess("put", () => incarnation.count("rowsWritten"));
  onSuccess("delete", (found) => incarnation.count("rowsWritten", Number(found)));
  onSuccess("list", (entries) =>
    intercept(entries, "next", (next) => {
      const step = next();
      if (!step.done) incarnation.count("rowsRead");
      return step;
    }),
  );
}

/**
 * Cloudflare says that deletes count as rows written and names no exception for deleteAll, so every key and row
 * that it removes is counted.
 * @param {Incarnation} incarnation
 * @param {DurableObjectStorage} storage
 * @param {Tariff} tariff
 */
function meterDeleteAll(incarnation, storage, tariff) {
  const list = storage.list.bind(storage);
  const exec = tariff === sqliteTariff ? storage.sql.exec.bind(storage.sql) : undefined;
  intercept(storage, "deleteAll", async (deleteAll, args) => {
    const rows = exec ? countTableRows(exec) : 0;
    const [keys] = await Promise.all([list(), deleteAll(...args)]);
    incarnation.count(...tariff.delete(rows + keys.size, Math.max(1, keys.size)));
    if (Cloudflare.compatibilityFlags.delete_all_deletes_alarm) incarnation.alarmAt = 0;
  });
}
