// Measures the load time of reports, then renders every figure with each drop-down list changed and lists the errors:
//   npm ci && node tests/report/measure.js REPORT.html...

import { statSync } from "node:fs";

import { waitUntilRendered, findRenderingErrors, launchBrowser, openReport } from "./browser.js";

const browser = await launchBrowser();
for (const file of process.argv.slice(2)) {
  const { page, errors } = await openReport(browser, file);
  const figures = await page.locator("figure").all();
  if (figures.length > 0) await waitUntilRendered(figures[0]);
  const loadMs = await page.evaluate(() => performance.now());
  for (const figure of figures) errors.push(...(await findRenderingErrors(figure)));
  const size = `${(statSync(file).size / 1e6).toFixed(1)} MB`;
  console.log(
    `${file}: ${size}, first figure after ${loadMs.toFixed()} ms, ${figures.length} figures and tables`,
    errors,
  );
  if (errors.length > 0) process.exitCode = 1;
  await page.close();
}
await browser.close();
