// One change of one view, as a patch frame for each kind of player. Each form is made when first needed.

import { encodeFrame, encodePatch } from "./binary.js";
import { diff } from "./diff.js";

/** @import { Keys, Position } from "./binary.js" */
/** @import { JsonObject, Patch } from "./diff.js" */
/** @import { Player } from "./player.js" */
/** @typedef {Pick<Player, "version" | "binary" | "newestOwed" | "keys" | "keyCount">} Recipient */
/** @typedef {{ patch?: Patch, json?: string, textFrame?: string, bytes?: Uint8Array, binaryFrame?: Uint8Array }} Forms */

const FIRST_VERSION_WITH_ARRAY_PATCHES = 2;

export class Update {
  #before;
  #after;
  #position;
  #keys;
  /** @type {{ whole?: Forms, patched?: Forms }} by how they say that an array changed */
  #forms = {};

  /**
   * @param {JsonObject} before
   * @param {JsonObject} after
   * @param {Position} position
   * @param {Keys} keys
   */
  constructor(before, after, position, keys) {
    this.#before = before;
    this.#after = after;
    this.#position = position;
    this.#keys = keys;
  }

  /**
   * The frame that the recipient must now be sent, or nothing if the view is as it was.
   * @param {Recipient} recipient
   */
  frameFor(recipient) {
    const arrays = recipient.version >= FIRST_VERSION_WITH_ARRAY_PATCHES ? "patched" : "whole";
    this.#forms[arrays] ??= { patch: diff(this.#before, this.#after, arrays) };
    const forms = this.#forms[arrays];
    if (!forms.patch) return undefined;
    if (recipient.binary) {
      forms.bytes ??= encodePatch(forms.patch, this.#keys);
      return this.#binaryFrame(forms, forms.bytes, recipient);
    }
    forms.json ??= JSON.stringify(forms.patch);
    if (recipient.newestOwed !== undefined) return this.#textFrame(forms.json, `,"c":${recipient.newestOwed}`);
    forms.textFrame ??= this.#textFrame(forms.json, "");
    return forms.textFrame;
  }

  /**
   * @param {string} json
   * @param {string} shown
   */
  #textFrame(json, shown) {
    const { seq, tick, from } = this.#position;
    const base = from === undefined ? "" : `,"from":${from}`;
    return `{"t":"patch","seq":${seq},"tick":${tick}${base}${shown},"p":${json}}`;
  }

  /**
   * @param {Forms} forms
   * @param {Uint8Array} bytes
   * @param {Recipient} recipient
   */
  #binaryFrame(forms, bytes, recipient) {
    const { names } = this.#keys;
    const shown = recipient.newestOwed;
    const forget = recipient.keys !== this.#keys;
    if (!forget && recipient.keyCount === names.length && shown === undefined) {
      forms.binaryFrame ??= encodeFrame(this.#position, { forget, newKeys: [] }, bytes);
      return forms.binaryFrame;
    }
    const newKeys = names.slice(forget ? 0 : recipient.keyCount);
    recipient.keys = this.#keys;
    recipient.keyCount = names.length;
    return encodeFrame(this.#position, { forget, newKeys, shown }, bytes);
  }
}
