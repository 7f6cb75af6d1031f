// The peer of BenchmarkVerify: node ajv-frames.mjs PACK_DIR CAPTURE
// It does only the schema part of assay verify, and prints how many frames are valid.
import { createReadStream, readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { Ajv2020 } from "ajv/dist/2020.js";

const [pack, capture] = process.argv.slice(2);
const read = (file) => JSON.parse(readFileSync(join(pack, file), "utf8"));

const ajv = new Ajv2020({ strictTypes: false, keywords: ["x-origin"] });
ajv.addKeyword({ keyword: "x-maxBytes", type: "string", errors: false, validate: (limit, text) => Buffer.byteLength(text) <= limit });
for (const name of readdirSync(join(pack, "schemas"))) ajv.addSchema(read(`schemas/${name}`), `schemas/${name}`);
const validators = new Map(read("index.json").frames.map(({ type, schema }) => [type, ajv.getSchema(schema)]));

// Splitting whole chunks spares the promise for each line that readline would cost.
let valid = 0;
let rest = "";
for await (const chunk of createReadStream(capture, { encoding: "utf8" })) {
  const lines = chunk.split("\n");
  lines[0] = rest + lines[0];
  rest = lines.pop();
  for (const line of lines) {
    const { frame } = JSON.parse(line);
    if (frame && validators.get(frame.type)(frame)) valid++;
  }
}
console.log(valid);
