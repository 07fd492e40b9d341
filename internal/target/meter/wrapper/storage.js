import { accountOfCall, keepingOrigin } from "./accounts.js";
import { openCharge } from "./charges.js";
import { noteAlarmChanged } from "./deadlines.js";
import { noteAlarmSet } from "./events.js";
import { intercept } from "./intercept.js";
import { watchKeyValuePut, watchSqlitePut } from "./limits.js";
import { meterSql } from "./sql.js";
import { keyValueTariff, sqliteTariff, UNIT_BYTES } from "./tariffs.js";

/** @typedef {import("./charges.js").Charge} Charge */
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
      keepingOrigin((/** @type {DurableObjectTransaction} */ transaction) => {
        meterAsyncKeys(incarnation, transaction, tariff);
        return body(transaction);
      }),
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
  /** @type {(name: string, note: (charge: Charge, result: any, args: any[]) => void) => void} */
  const onSuccess = (name, note) =>
    intercept(store, name, (proceed, args) => {
      const what = `storage.${name}`;
      const account = accountOfCall(what);
      const charge = openCharge(what, incarnation, account);
      if (name === "setAlarm") {
        noteAlarmSet(incarnation.id, account);
        noteAlarmChanged(incarnation.id, account?.place);
      }
      if (name === "deleteAlarm") noteAlarmChanged(incarnation.id);
      return proceed(...args).then((/** @type {unknown} */ result) => {
        note(charge, result, args);
        return result;
      });
    });
  onSuccess("get", (charge, result, [keys]) => {
    if (Array.isArray(keys)) charge(...tariff.get([...result], keys.length));
    else charge(...tariff.get(result === undefined ? [] : [[keys, result]], 1));
  });
  onSuccess("list", (charge, found) => charge(...tariff.list([...found])));
  meterPut(incarnation, store, tariff);
  onSuccess("delete", (charge, found, [keys]) => {
    charge(...tariff.delete(Number(found), Array.isArray(keys) ? keys.length : 1));
  });
  onSuccess("setAlarm", (charge, _, [time]) => {
    charge(...tariff.setAlarm);
    incarnation.alarmAt = Math.floor(Number(time));
  });
  onSuccess("deleteAlarm", () => {
    incarnation.alarmAt = 0;
  });
}

/**
 * A value is measured at once, since the game may change it before the put has settled.
 * @param {Incarnation} incarnation
 * @param {DurableObjectStorage | DurableObjectTransaction} store
 * @param {Tariff} tariff
 */
function meterPut(incarnation, store, tariff) {
  intercept(store, "put", (put, args) => {
    const charge = openCharge("storage.put", incarnation);
    const [key, value] = args;
    const given = typeof key === "object" ? { ...key } : { [key]: value };
    const entries = Object.entries(given).filter((entry) => entry[1] !== undefined);
    const stored = put(...args);
    const cost = tariff.put(entries);
    if (tariff === keyValueTariff) watchKeyValuePut(entries, cost[1] * UNIT_BYTES);
    else watchSqlitePut(entries);
    return stored.then(
      () => charge(...cost),
      (/** @type {unknown} */ error) => {
        if (tariff === sqliteTariff) watchSqlitePut(entries, error);
        throw error;
      },
    );
  });
}

/**
 * @param {Incarnation} incarnation
 * @param {SyncKvStorage} kv
 */
function meterSyncKeys(incarnation, kv) {
  /** @type {(name: string, note: (charge: Charge, result: any) => void) => void} */
  const onSuccess = (name, note) =>
    intercept(kv, name, (proceed, args) => {
      const result = proceed(...args);
      note(openCharge(`storage.kv.${name}`, incarnation), result);
      return result;
    });
  onSuccess("get", (charge) => charge("rowsRead"));
  intercept(kv, "put", (put, args) => {
    /** @type {[string, unknown][]} */
    const entries = [[String(args[0]), args[1]]];
    try {
      put(...args);
    } catch (error) {
      watchSqlitePut(entries, error);
      throw error;
    }
    watchSqlitePut(entries);
  });
  onSuccess("put", (charge) => charge("rowsWritten"));
  onSuccess("delete", (charge, found) => charge("rowsWritten", Number(found)));
  onSuccess("list", (charge, entries) =>
    intercept(entries, "next", (next) => {
      const step = next();
      if (!step.done) charge("rowsRead");
      return step;
    }),
  );
}

/**
 * With SQLite, deleteAll removes the database's file and writes no row. The key-value backend deletes each key.
 * @param {Incarnation} incarnation
 * @param {DurableObjectStorage} storage
 * @param {Tariff} tariff
 */
function meterDeleteAll(incarnation, storage, tariff) {
  const list = tariff === keyValueTariff ? storage.list.bind(storage) : undefined;
  intercept(storage, "deleteAll", async (deleteAll, args) => {
    const charge = openCharge("storage.deleteAll", incarnation);
    const [keys] = await Promise.all([list?.(), deleteAll(...args)]);
    if (keys) charge(...tariff.delete(keys.size, Math.max(1, keys.size)));
    if (Cloudflare.compatibilityFlags.delete_all_deletes_alarm) incarnation.alarmAt = 0;
  });
}
