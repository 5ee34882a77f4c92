// Converts a figure to a PNG that states its resolution.

/** @import {FigureImage} from "page/export/figure_image.js" */

/** The physical size of exported figures. The widest figure is 179 mm, which is two columns of a journal. */
export const layoutPixelsPerInch = 125;
/** Pixels of the PNG per pixel of the layout, which gives 375 dpi. */
const pixelRatio = 3;
/** The length of the PNG signature and the IHDR chunk. */
const headerByteCount = 33;

/** @param {Uint8Array} bytes */
export function computeCrc32(bytes) {
  let crc = ~0;
  for (const byte of bytes) {
    crc ^= byte;
    for (let bit = 0; bit < 8; ++bit) crc = (crc >>> 1) ^ (crc & 1 ? 0xedb88320 : 0);
  }
  return ~crc >>> 0;
}

/** @param {number} value */
const encodeUint32 = (value) => [24, 16, 8, 0].map((shift) => (value >>> shift) & 0xff);

/** @param {string} type @param {Iterable<number>} data */
function createChunk(type, data) {
  const body = Uint8Array.from([...new TextEncoder().encode(type), ...data]);
  return Uint8Array.from([...encodeUint32(body.length - 4), ...body, ...encodeUint32(computeCrc32(body))]);
}

/** Adds the resolution, and the signature that report/output_files.cpp reads. @param {Blob} png */
async function addMetadata(png) {
  const bytes = await png.arrayBuffer();
  const pixelsPerMeter = encodeUint32(Math.round((pixelRatio * layoutPixelsPerInch) / 0.0254));
  const meterUnit = 1;
  const parts = [
    bytes.slice(0, headerByteCount),
    createChunk("pHYs", [...pixelsPerMeter, ...pixelsPerMeter, meterUnit]),
    createChunk("tEXt", new TextEncoder().encode("Software\0spikestudy")),
  ];
  for (let offset = headerByteCount; offset < bytes.byteLength; ) {
    const chunk = bytes.slice(offset, offset + 12 + new DataView(bytes).getUint32(offset));
    // Some browsers write a pHYs chunk, and a PNG may have only one.
    if (new TextDecoder().decode(chunk.slice(4, 8)) !== "pHYs") parts.push(chunk);
    offset += chunk.byteLength;
  }
  return new Blob(parts, { type: "image/png" });
}

/** @param {FigureImage} figureImage */
export async function loadImageElement({ svg, width, height }) {
  const image = new Image(width, height);
  await new Promise((resolve, reject) => {
    image.onload = resolve;
    image.onerror = () => reject(new Error("the browser cannot decode the SVG"));
    image.src = `data:image/svg+xml,${encodeURIComponent(svg)}`;
  });
  return image;
}

/** @param {FigureImage} figureImage */
export async function renderPng(figureImage) {
  const [width, height] = [pixelRatio * figureImage.width, pixelRatio * figureImage.height];
  const canvas = Object.assign(document.createElement("canvas"), { width, height });
  // An opaque canvas would allow subpixel antialiasing, which gives text colored edges.
  canvas.getContext("2d")?.drawImage(await loadImageElement(figureImage), 0, 0, width, height);
  // toBlob() would wait for idle time, which takes seconds in a headless browser.
  const base64 = canvas.toDataURL("image/png").split(",")[1];
  if (!base64) throw new Error(`the browser cannot create a PNG of ${width} × ${height} pixels`);
  const text = atob(base64);
  return addMetadata(new Blob([new Uint8Array(text.length).map((_, i) => text.charCodeAt(i))]));
}
