// node label.mjs MODULE.wasm MODEL RATE SAMPLES.f32...
// Prints a line for each file of bare mono 32-bit floats: its label, a tab and the confidence.
import { readFileSync } from "node:fs";

const [module, model, rate, ...files] = process.argv.slice(2);
const { memory, buffer, load, label } = (await WebAssembly.instantiate(readFileSync(module))).instance.exports;

function view(length) {
  // The memory may move when it grows, so the address comes first.
  const address = buffer(length) >>> 0;
  return new Uint8Array(memory.buffer, address, length);
}

function call(work, bytes) {
  view(bytes.length).set(bytes);
  const length = work();
  const text = new TextDecoder().decode(view(Math.abs(length)));
  if (length < 0) throw new Error(text);
  return text;
}

call(load, readFileSync(model));
for (const file of files) console.log(call(() => label(Number(rate)), readFileSync(file)));
