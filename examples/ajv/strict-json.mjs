// @ts-check
// The rules of strict JSON that JSON.parse does not keep.

/** @typedef {{maxFrameBytes: number, maxDepth: number}} Limits */

// It runs only on text that JSON.parse has accepted. A string that a colon follows is a key.
const TOKEN = /("[^"\\]*(?:\\.[^"\\]*)*")(\s*:)?|[{[\]}]|-?\d[\d.eE+-]*/g;

/**
 * @param {Buffer} bytes
 * @param {Limits} limits
 * @returns {unknown} the value, or undefined if the bytes break a rule
 */
export function parseStrict(bytes, limits) {
  if (bytes.length > limits.maxFrameBytes) return undefined;
  let text, value;
  try {
    text = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(bytes);
    value = JSON.parse(text);
  } catch {
    return undefined;
  }
  /** @type {Set<string>[]} the keys so far of each open object or array */
  const open = [];
  for (const [token, quoted, colon] of text.matchAll(TOKEN)) {
    if (quoted !== undefined) {
      const string = JSON.parse(quoted);
      if (!string.isWellFormed() || (colon && open.at(-1)?.has(string))) return undefined;
      if (colon) open.at(-1)?.add(string);
    } else if (token === "{" || token === "[") {
      if (open.push(new Set()) > limits.maxDepth) return undefined;
    } else if (token === "}" || token === "]") {
      open.pop();
    } else if (Number.isInteger(Number(token)) && (!Number.isSafeInteger(Number(token)) || String(Number(token)) !== token)) {
      return undefined;
    }
  }
  return value;
}
