// Writes the scalars of the binary format into a buffer that grows and is used again.

const MAX_VARINT_BYTES = 8;
const utf8 = new TextEncoder();

export class Writer {
  #bytes = new Uint8Array(1024);
  #view = new DataView(this.#bytes.buffer);
  #length = 0;

  /** Returns a copy of what was written, and starts again. */
  take() {
    const written = this.#bytes.slice(0, this.#length);
    this.#length = 0;
    return written;
  }

  /** @param {number} byte */
  byte(byte) {
    this.#reserve(1);
    this.#bytes[this.#length++] = byte;
  }

  /** @param {number} whole from 0 to 2^53-1, which is beyond the reach of a shift */
  varint(whole) {
    this.#reserve(MAX_VARINT_BYTES);
    let rest = whole;
    for (; rest >= 0x80; rest = Math.floor(rest / 0x80)) this.#bytes[this.#length++] = (rest & 0x7f) | 0x80;
    this.#bytes[this.#length++] = rest;
  }

  /** @param {number} number */
  float(number) {
    this.#reserve(Float64Array.BYTES_PER_ELEMENT);
    this.#view.setFloat64(this.#length, number);
    this.#length += Float64Array.BYTES_PER_ELEMENT;
  }

  /** @param {string} text */
  string(text) {
    const bytes = utf8.encode(text);
    this.varint(bytes.length);
    this.raw(bytes);
  }

  /** @param {Uint8Array} bytes */
  raw(bytes) {
    this.#reserve(bytes.length);
    this.#bytes.set(bytes, this.#length);
    this.#length += bytes.length;
  }

  /** @param {number} count */
  #reserve(count) {
    if (this.#length + count <= this.#bytes.length) return;
    const grown = new Uint8Array(2 * (this.#length + count));
    grown.set(this.#bytes);
    this.#bytes = grown;
    this.#view = new DataView(grown.buffer);
  }
}
