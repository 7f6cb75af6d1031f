// @ts-check
// A contract adapter on ajv: node adapter.mjs PACK_DIR
// It shares no code with assay, so it is an independent reading of the pack's schemas.
import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { Ajv2020 } from "ajv/dist/2020.js";
import { parseStrict } from "./strict-json.mjs";

/**
 * @typedef {{limits: import("./strict-json.mjs").Limits, frames: {type: string, schema: string}[], bodies: {name: string, schema: string}[]}} Index
 * @typedef {{id: string, kind: string, base64: string}} Question
 */

const pack = process.argv[2];
/** @param {string} file */
const read = (file) => JSON.parse(readFileSync(join(pack, file), "utf8"));
/** @type {Index} */
const index = read("index.json");

const ajv = new Ajv2020({ strictTypes: false, keywords: ["x-origin"] });
ajv.addKeyword({
  keyword: "x-maxBytes",
  type: "string",
  validate: (/** @type {number} */ limit, /** @type {string} */ text) => Buffer.byteLength(text) <= limit,
});
for (const name of readdirSync(join(pack, "schemas"))) {
  ajv.addSchema(read(`schemas/${name}`), `schemas/${name}`);
}

/**
 * @param {Question} question
 * @returns {boolean}
 */
function isValid({ kind, base64 }) {
  const value = parseStrict(Buffer.from(base64, "base64"), index.limits);
  if (value === undefined) return false;
  const entry = kind === "frame"
    ? index.frames.find((frame) => frame.type === Object(value).type)
    : index.bodies.find((body) => body.name === kind);
  return entry !== undefined && ajv.validate(entry.schema, value);
}

for await (const line of createInterface({ input: process.stdin })) {
  /** @type {Question} */
  const question = JSON.parse(line);
  console.log(JSON.stringify({ id: question.id, valid: isValid(question) }));
}
