// Usage: node replay.mjs MODULE.wasm SCRIPT.bin
// Checks that the module gives the script's masks, and prints its size.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";

/**
 * @typedef {object} Exports
 * @property {WebAssembly.Memory} memory
 * @property {(length: number) => number} reserve
 * @property {(address: number, length: number) => number} replay
 */

const CODE_SECTION = 10;
const DATA_SECTION = 11;

/**
 * @param {Uint8Array} bytes a module
 * @returns {Map<number, number>} the length of each section, by its id
 */
function sectionLengths(bytes) {
  const lengths = new Map();
  for (let at = 8; at < bytes.length;) {
    const id = bytes[at++];
    let length = 0;
    for (let shift = 0, more = true; more; shift += 7) {
      length |= (bytes[at] & 0x7f) << shift;
      more = bytes[at++] >= 0x80;
    }
    lengths.set(id, length);
    at += length;
  }
  return lengths;
}

const [wasm, script] = process.argv.slice(2).map((path) => readFileSync(path));
const { instance } = await WebAssembly.instantiate(wasm);
const { memory, reserve, replay } = /** @type {Exports} */ (instance.exports);

const address = reserve(script.length);
new Uint8Array(memory.buffer).set(script, address);
const masks = replay(address, script.length);
assert(masks > 0, "a mask differs from the build machine's");
new Uint8Array(memory.buffer)[address + 4] ^= 1;
assert.equal(replay(address, script.length), 0, "a changed mask went unnoticed");

const lengths = sectionLengths(wasm);
const [code, data] = [CODE_SECTION, DATA_SECTION].map((id) => lengths.get(id));
console.log(`${masks} masks agree; ${wasm.length} bytes: ${code} of code and ${data} of data`);
