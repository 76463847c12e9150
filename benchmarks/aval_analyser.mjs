// Runs AVAL's seam analyser over frames that are already decoded. See aval_analyser.py.
import { openSync, readFileSync, readSync } from "node:fs";
import { pathToFileURL } from "node:url";

const job = JSON.parse(readFileSync(process.argv[2], "utf8"));
const { analyzeSeam } = await import(pathToFileURL(job.analyser));
const file = openSync(job.pixels, "r");
const size = job.width * job.height * 4;

function frame(slot) {
  const bytes = new Uint8Array(size);
  readSync(file, bytes, 0, size, slot * size);
  return bytes;
}

for (const { slots, boundaryAfter, expected } of job.seams) {
  const result = analyzeSeam({ width: job.width, height: job.height, frames: slots.map(frame), boundaryAfter });
  if (Math.abs(result.boundaryRms - expected) > 1e-9) {
    throw new Error(`AVAL measures ${result.boundaryRms} where we measure ${expected}`);
  }
}
