// Measures and wraps plain text, and converts it to plotly.js markup.

export const fontFamily = "Arial, Helvetica, sans-serif";

const measuringContext = /** @type {CanvasRenderingContext2D} */ (document.createElement("canvas").getContext("2d"));

/** @param {string} text @param {number} fontSize In pixels, as is the result. */
export function measureTextWidth(text, fontSize = 13, fontWeight = "normal") {
  measuringContext.font = `${fontWeight} ${fontSize}px ${fontFamily}`;
  return measuringContext.measureText(text).width;
}

/**
 * Splits `text` into unescaped lines. It breaks at spaces, and within a word only if that is wider than `maxWidth`.
 * @param {string} text @param {number} maxWidth @param {(line: string) => number} measureWidth
 */
export function wrapTextToWidth(text, maxWidth, measureWidth = measureTextWidth) {
  /** @param {string} token @param {RegExp} separator */
  const splitIfTooWide = (token, separator) => (measureWidth(token.trim()) > maxWidth ? token.split(separator) : token);
  const tokens = text
    .split(/(?<= )/)
    .flatMap((word) => splitIfTooWide(word, /(?<=[-_/])/))
    .flatMap((part) => splitIfTooWide(part, /(?=\P{M})/u));
  /** @type {string[]} */
  const lines = [];
  for (const token of tokens) {
    const fitsOnLine = lines.length > 0 && measureWidth((lines[lines.length - 1] + token).trim()) <= maxWidth;
    lines.push(fitsOnLine ? lines.pop() + token : token);
  }
  return lines.map((line) => line.trim());
}

/**
 * plotly.js interprets HTML tags in text, so every user-supplied name must be escaped with this function.
 * @param {unknown} text
 */
export const escapeMarkup = (text) =>
  String(text).replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");

/** The inverse of escapeMarkup(). @param {string} markup */
export const unescapeMarkup = (markup) =>
  markup.replaceAll("&lt;", "<").replaceAll("&gt;", ">").replaceAll("&amp;", "&");

/**
 * Splits `text` into escaped lines of about `maxLineLength` characters. It breaks after commas, and also at spaces
 * within a clause that is too long.
 * @param {string} text @param {number} maxLineLength
 */
export function wrapText(text, maxLineLength) {
  /** @type {string[]} */
  const lines = [];
  for (const token of text
    .split(/(?<=,) /)
    .flatMap((clause) => (clause.length > maxLineLength ? clause.split(" ") : [clause]))) {
    const fitsOnLine = lines.length > 0 && lines[lines.length - 1].length + token.length < maxLineLength;
    lines.push(fitsOnLine ? `${lines.pop()} ${token}` : token);
  }
  return lines.map(escapeMarkup);
}
