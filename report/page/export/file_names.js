// Converts the texts that identify a figure to a file name that is valid on Linux, macOS and Windows.

import { computeCrc32 } from "page/export/png.js";

const maxPartByteCount = 48;
/** File systems allow 255 bytes, which must also hold the checksum and the extension. */
const maxNameByteCount = 220;

const encoder = new TextEncoder();

/** @param {string} text @param {number} maxByteCount The limit in UTF-8. */
const truncateText = (text, maxByteCount) => text.slice(0, encoder.encodeInto(text, new Uint8Array(maxByteCount)).read);

/** Keeps letters, digits and the signs in levels such as "D+" and "0.5". @param {string} text */
const sanitizePart = (text) =>
  truncateText(text.normalize().replace(/[^\p{L}\p{M}\p{N}+.-]+/gu, " "), maxPartByteCount)
    .trim()
    .replaceAll(" ", "-");

/** Returns a name without an extension. @param {string[]} parts */
export const createBaseName = (parts) =>
  truncateText(parts.map(sanitizePart).join("_"), maxNameByteCount).replace(/^[.-]/, "_");

/**
 * Returns a different name for each list of parts, even on a file system that ignores case. Names that would be equal
 * end with a checksum of their parts, which does not depend on the order of the figures.
 * @param {string[][]} partLists
 */
export function createUniqueBaseNames(partLists) {
  const names = partLists.map(createBaseName);
  /** @type {Map<string, number>} */
  const nameCounts = new Map();
  for (const name of names) nameCounts.set(name.toLowerCase(), (nameCounts.get(name.toLowerCase()) ?? 0) + 1);
  const uniqueNames = names.map((name, i) => {
    if (nameCounts.get(name.toLowerCase()) === 1) return name;
    return `${name}_${computeCrc32(encoder.encode(JSON.stringify(partLists[i]))).toString(16)}`;
  });
  const duplicate = uniqueNames.find((name, i) => uniqueNames.indexOf(name) !== i);
  if (duplicate) throw new Error(`two figures have the file name ${duplicate}`);
  return uniqueNames;
}
