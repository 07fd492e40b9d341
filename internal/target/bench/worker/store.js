// What a room keeps in SQLite. The table has no index, so each write is one row on the bill.

/** @import { Save } from "./world.js" */

const SAVE_ROW = 1;
const STARTS_ROW = 2;

export class Store {
  #sql;

  /** @param {SqlStorage} sql */
  constructor(sql) {
    this.#sql = sql;
    sql.exec("CREATE TABLE IF NOT EXISTS room (id INTEGER PRIMARY KEY, json TEXT NOT NULL)");
  }

  /** Counts one more time in memory, and returns how many there have been. */
  countStart() {
    const starts = Number(this.#read(STARTS_ROW) ?? 0) + 1;
    this.#write(STARTS_ROW, starts);
    return starts;
  }

  load() {
    return /** @type {Save | undefined} */ (this.#read(SAVE_ROW));
  }

  /** @param {Save} save */
  save(save) {
    this.#write(SAVE_ROW, save);
  }

  /**
   * @param {number} id
   * @returns {unknown}
   */
  #read(id) {
    const [row] = this.#sql.exec("SELECT json FROM room WHERE id = ?", id).toArray();
    return row && JSON.parse(String(row.json));
  }

  /**
   * @param {number} id
   * @param {unknown} value
   */
  #write(id, value) {
    this.#sql.exec(
      "INSERT INTO room (id, json) VALUES (?, ?) ON CONFLICT (id) DO UPDATE SET json = excluded.json",
      id,
      JSON.stringify(value),
    );
  }
}
