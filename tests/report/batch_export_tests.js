// Tests `report --figures` and the PDF. layout_test.js runs these tests.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { gzipSync } from "node:zlib";

import { directory, page, runCommand } from "./layout_fixture.js";

const figureDirectory = join(directory, "figures");
const temporaryDirectory = join(directory, "tmp");
mkdirSync(temporaryDirectory);

/** @param {string} options @param {Record<string, string>} environment */
const runReport = (options, environment = {}) =>
  spawnSync(process.env.SPIKESTUDY ?? "spikestudy", ["report", "batch.sqlite", ...options.split(" ")], {
    cwd: directory,
    encoding: "utf8",
    env: { ...process.env, TMPDIR: temporaryDirectory, ...environment },
  });

/** Returns the environment in which a shell script replaces the browser. @param {string} script */
function createMockBrowser(script) {
  const path = join(directory, "mock_browser");
  writeFileSync(path, `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  return { CHROMIUM: path };
}

runCommand("report batch.sqlite --figures figures --output batch.pdf");
const fileNames = readdirSync(figureDirectory);
const svgNames = fileNames.filter((name) => name.endsWith(".svg"));

await test("each part, band and measure has an SVG and a PNG that name them", async () => {
  for (const band of ["theta", "alpha"]) {
    for (const measure of ["adjusted weight", "weight", "log power"]) {
      const pattern = `^batch_split_scalp-maps_group-..-A-b_band-${band}_measure-${measure.replace(" ", "-")}_[0-9a-f]+\\.svg$`;
      const sources = svgNames
        .filter((name) => new RegExp(pattern).test(name))
        .map((name) => readFileSync(join(figureDirectory, name), "utf8"));
      const subtitles = await page.evaluate(
        (svgs) =>
          svgs.map(
            (svg) => new DOMParser().parseFromString(svg, "image/svg+xml").querySelector(".subtitle")?.textContent,
          ),
        sources,
      );
      assert.deepEqual(
        subtitles.sort(),
        ["../A&b>", "../A<b>"].map((group) => `Group: ${group}; Band: ${band}; Measure: ${measure}`),
      );
    }
  }
  assert.equal(svgNames.filter((name) => /cube-health_group-..-A-b_band-theta-alpha_/.test(name)).length, 2);
  assert.deepEqual(fileNames.sort(), svgNames.flatMap((name) => [name, name.replace(/svg$/, "png")]).sort());
});

await test("an SVG is self-contained, and its PNG has the same physical size at 375 dpi", () => {
  for (const name of svgNames) {
    const svg = readFileSync(join(figureDirectory, name), "utf8");
    assert.doesNotMatch(svg, /<image|<script|<foreignObject|href=|url\((?!['"]?#)/);
    const png = readFileSync(join(figureDirectory, name.replace(/svg$/, "png")));
    const offset = png.indexOf("pHYs");
    const pixelsPerMeter = png.readUInt32BE(offset + 4);
    assert.equal(Math.round(0.0254 * pixelsPerMeter), 375);
    // A gzip stream ends with the CRC-32 and the length of its data.
    const gzip = gzipSync(png.subarray(offset, offset + 13));
    assert.equal(png.readUInt32BE(offset + 13), gzip.readUInt32LE(gzip.length - 8));
    const widthMm = Number(svg.match(/width="([\d.]+)mm"/)?.[1]);
    assert.ok(Math.abs((1000 * png.readUInt32BE(16)) / pixelsPerMeter - widthMm) < 0.05);
  }
});

await test("the PDF has the summary, the tables, the methods and every figure as vector graphics", () => {
  const pdf = readFileSync(join(directory, "batch.pdf"), "latin1");
  assert.match(pdf, /^%PDF-.*%%EOF\s*$/s);
  for (const heading of ["Summary", "Scalp maps", "Samples", "Methods"])
    assert.ok(pdf.includes(`/Title (${heading})`), heading);
  assert.equal(pdf.match(/\/Alt /g)?.length, svgNames.length);
  assert.doesNotMatch(pdf, /\/Subtype \/Image/);
  assert.ok(!existsSync(join(directory, "batch.html")));
});

await test("a figure or PDF from a report may be replaced, and no other file", () => {
  // "Cube health" is the last card with a plot, so the error shows that the files of the others may be replaced.
  const editedName = svgNames.find((name) => name.includes("cube-health")) ?? "";
  const editedSvg = `<?xml version="1.0"?>\n${readFileSync(join(figureDirectory, editedName), "utf8")}`;
  writeFileSync(join(figureDirectory, editedName), editedSvg);
  const removedPath = join(figureDirectory, svgNames.find((name) => name.includes("weights-by-site")) ?? "");
  rmSync(removedPath);
  const result = runReport("--figures figures --output batch.pdf");
  assert.equal(result.status, 2);
  assert.ok(result.stderr.includes(`${editedName}: exists and is not a figure`), result.stderr);
  assert.equal(readFileSync(join(figureDirectory, editedName), "utf8"), editedSvg);
  assert.ok(!existsSync(removedPath), "no figure is written after the error");

  writeFileSync(join(directory, "paper.pdf"), "%PDF-1.4\n%%EOF\n");
  assert.match(runReport("--output paper.pdf").stderr, /paper.pdf: exists and is not a report/);
  assert.match(runReport("--figures paper.pdf").stderr, /paper.pdf: cannot be created as a directory/);
});

await test("a browser that is missing, exits or does not reply is an error, and leaves no files", () => {
  for (const [environment, status, message] of /** @type {const} */ ([
    [() => ({ PATH: directory, CHROMIUM: "" }), 2, /PATH: has none of chromium, /],
    [() => ({ CHROMIUM: "./missing" }), 2, /CHROMIUM: ".\/missing" is not an executable file/],
    [() => createMockBrowser("echo no display >&2; exit 3"), 1, /exited with status 3.*no display/s],
  ])) {
    const result = runReport("--output failed.pdf", environment());
    assert.equal(result.status, status);
    assert.match(result.stderr, message);
  }
  const { stderr } = runReport("--output failed.pdf --timeout-s 0.2", createMockBrowser("exec cat <&3"));
  assert.match(stderr, /did not reply within 0.2 s/);
  assert.ok(!existsSync(join(directory, "failed.pdf")));
  assert.deepEqual(readdirSync(temporaryDirectory), []);
});

await test("other menus are varied one at a time, and a card that fails to render is an error", async () => {
  const { variants, message } = await page.evaluate(async () => {
    const { generateVariants } = await import("page/export/variants.js");
    const { analysis } = (await import("page/components/lazy_rendering.js")).cardElements[0];
    /** @param {import("page/components/card.js").Card["render"]} render */
    const listCaptions = (render) =>
      [...generateVariants(analysis, { title: "Mock", requiredTables: [], render })].map(
        ({ content }) => content.caption,
      );
    const menus = { Show: ["a", "b"], Protocol: ["n", "p"], Measure: ["1", "2"], Channel: ["x", "y"] };
    const variants = listCaptions((view) => ({
      caption: Object.entries(menus)
        .map(([label, options]) => view.addSelect(label, options))
        .join(""),
    }));
    const message = await Promise.resolve()
      .then(() => listCaptions((view) => ({ caption: view.analysis.getRows("missing").join() })))
      .catch(String);
    return { variants, message };
  });
  assert.deepEqual(variants, ["an1x", "an1y", "an2x", "an2y", "bn1x", "bn2x"]);
  assert.match(String(message), /"Mock" of "weights".*could not be rendered/);
});

await test("file names are short, have no path separator, and differ on a file system that ignores case", async () => {
  const partLists = [["a", "D+"], ["a", "D-"], ["a", "d+"], ["../x", "\0\n:*"], Array(9).fill("脳".repeat(99))];
  const [names, reversedNames] = await page.evaluate(async (lists) => {
    const { createUniqueBaseNames } = await import("page/export/file_names.js");
    return [createUniqueBaseNames(lists), createUniqueBaseNames([...lists].reverse())];
  }, partLists);
  assert.deepEqual(names, reversedNames.reverse());
  assert.equal(names[1], "a_D-");
  assert.equal(new Set(names.map((name) => name.toLowerCase())).size, partLists.length);
  for (const name of names) assert.ok(/^[\p{L}_][\p{L}\d_+.-]*$/u.test(name) && Buffer.byteLength(name) < 250, name);
});
