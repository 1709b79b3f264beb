// Prints the milliseconds that Rust's png crate takes to decode a file, at best.
const { Transformer } = require("@napi-rs/image");
const bytes = require("fs").readFileSync(process.argv[2]);

let best = Infinity;
for (let round = 0, end = performance.now() + 100; round < 7 || performance.now() < end; round++) {
  const start = performance.now();
  const before = process.cpuUsage();
  // This decodes the pixels, and unlike rawPixelsSync does not then copy them.
  new Transformer(bytes).metadataSync(false);
  // The wall clock counts other programs, and the process's clock counts node's other threads.
  const { user, system } = process.cpuUsage(before);
  best = Math.min(best, performance.now() - start, (user + system) / 1000 || Infinity);
  // Old results must go for their memory to be warm in the next round.
  if (bytes.length > 10000) globalThis.gc();
}
console.log(best);
