// Tests printing, the tab order, narrow windows and the scroll position, and runs the tests of the batch export.

import assert from "node:assert/strict";
import { test } from "node:test";

import { waitUntilRendered } from "./browser.js";
import { browser, errors, page, runCommand } from "./layout_fixture.js";

/** @import {Locator} from "playwright-core" */

const waitUntilLoaded = () => page.waitForSelector("main[aria-busy=false]");
const countPendingCards = () => page.locator("figure[aria-busy=true]").count();
/** @param {string} title */
const locateCard = (title) => page.locator("figure", { has: page.getByRole("heading", { name: title }) }).last();
/** @param {Locator} element */
const getTop = (element) => element.evaluate((node) => node.getBoundingClientRect().top);
const waitUntilVisibleCardsRendered = () =>
  page.waitForFunction(() =>
    [...document.querySelectorAll("figure[aria-busy=true]")]
      .map((node) => node.getBoundingClientRect())
      .every(({ top, bottom }) => bottom < -290 || top > innerHeight + 290),
  );

/** Returns the plot's text that is cut off, and the overlaps of ticks, titles and colorbars. @param {Locator} card */
const findLayoutErrors = (card) =>
  card.locator(".plot").evaluate((plot) => {
    const bounds = plot.getBoundingClientRect();
    const layoutErrors = plot.scrollWidth > plot.clientWidth ? [`the plot is ${plot.scrollWidth} px wide`] : [];
    for (const node of plot.querySelectorAll("text")) {
      const { left, right, top, bottom, width } = node.getBoundingClientRect();
      const overflow = Math.max(bounds.left - left, right - bounds.right, bounds.top - top, bottom - bounds.bottom);
      if (width > 0 && overflow > 2) layoutErrors.push(`"${node.textContent}" is cut off`);
    }
    for (const [firstSelector, secondSelector] of [
      [".xaxislayer-above text, .annotation-text", ".colorbar"],
      [".xaxislayer-above text, [class^=g-x] text", ".annotation-text, .legend"],
      [".xaxislayer-above text, .yaxislayer-above text", "[class^=g-x] text, [class^=g-y] text"],
    ]) {
      for (const first of plot.querySelectorAll(firstSelector)) {
        for (const second of plot.querySelectorAll(secondSelector)) {
          const [a, b] = [first.getBoundingClientRect(), second.getBoundingClientRect()];
          const overlapWidth = Math.min(a.right, b.right) - Math.max(a.left, b.left);
          const overlapHeight = Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top);
          if (Math.min(overlapWidth, overlapHeight) > 3)
            layoutErrors.push(`"${first.textContent}" overlaps "${second.textContent}"`);
        }
      }
    }
    return layoutErrors;
  });

await test("a link to a section lands at its heading, within the page and when the page is opened", async () => {
  const link = page.locator("nav a", { hasText: "Weight histograms" });
  const fragment = (await link.getAttribute("href")) ?? "";
  const assertAtHeading = async () => {
    await waitUntilVisibleCardsRendered();
    assert.ok(Math.abs((await getTop(page.locator(fragment))) - 16) < 2);
  };
  await link.click();
  await assertAtHeading();
  await page.evaluate(() => scrollBy(0, 200));
  await page.waitForFunction(() => history.state && Math.abs(history.state.offset - 16) > 2);
  await link.click();
  await assertAtHeading();
  const url = page.url();
  await page.goto("about:blank");
  await page.goto(url);
  await waitUntilLoaded();
  await assertAtHeading();
});

await test("a reload keeps the scroll position, even if the URL names another section", async () => {
  const card = await waitUntilRendered(locateCard("Confusion matrices"));
  await page.evaluate(() => scrollBy(0, 70));
  await waitUntilVisibleCardsRendered();
  await page.waitForFunction(
    () => history.state?.offset === document.getElementById(history.state?.id)?.getBoundingClientRect().top,
  );
  const expectedTop = await getTop(card);
  await page.reload();
  await waitUntilLoaded();
  await waitUntilVisibleCardsRendered();
  assert.ok(Math.abs((await getTop(card)) - expectedTop) < 2);
});

await test("Tab and Shift+Tab reach the controls of cards that are not rendered yet", async () => {
  const firstSection = page.locator(".analysis").first();
  const lastIndex = (await firstSection.locator("figure").count()) - 1;
  for (const { key, start, cardIndex, step } of [
    { key: "Tab", start: page.locator(".summary :is(a, summary)").last(), cardIndex: 0, step: 1 },
    { key: "Shift+Tab", start: firstSection.locator(".methods button").first(), cardIndex: lastIndex, step: -1 },
  ]) {
    // The focus is set without scrolling, so that no card is rendered for being near the viewport.
    await start.evaluate((node) => node.focus({ preventScroll: true }));
    assert.equal(await page.locator("figure").nth(cardIndex).getAttribute("aria-busy"), "true");
    /** @type {Set<number>} */
    const visitedIndices = new Set();
    for (let pressCount = 0; pressCount < 50 && visitedIndices.size < 3; ++pressCount) {
      await page.keyboard.press(key);
      visitedIndices.add(
        await page.evaluate(() =>
          [...document.querySelectorAll("figure")].findIndex((node) => node.contains(document.activeElement)),
        ),
      );
    }
    assert.deepEqual([...visitedIndices], [cardIndex, cardIndex + step, cardIndex + 2 * step]);
  }
});

await test("the browser's print command renders every card before the page is laid out", async () => {
  assert.ok((await countPendingCards()) > 10);
  await page.evaluate(() =>
    addEventListener("beforeprint", () => {
      const blankCards = [...document.querySelectorAll("figure")].filter(
        (node) => !node.querySelector(".plot .cartesianlayer .subplot, tbody td"),
      );
      Reflect.set(
        window,
        "blankCardTexts",
        blankCards.map((node) => node.innerText),
      );
    }),
  );
  await page.pdf({ pageRanges: "1" });
  assert.deepEqual(await page.evaluate(() => Reflect.get(window, "blankCardTexts")), []);
  assert.equal(await countPendingCards(), 0);
  assert.match((await locateCard("Scalp maps").locator(".choices").textContent()) ?? "", /Group: .*Band: .*Measure: /);
});

const scoreCount = JSON.parse(runCommand("export page.sqlite scores --format json")).length;
for (const width of [1280, 700, 390]) {
  await test(`at ${width} px, no plot is cut off, labels do not overlap, and panels are wide enough`, async () => {
    await page.setViewportSize({ width, height: 900 });
    await page.evaluate(() => new Promise(requestAnimationFrame));
    /** @type {string[]} */
    const layoutErrors = [];
    for (const card of await page.locator("figure:has(.plot:not([hidden]))").all()) {
      const title = await (await waitUntilRendered(card)).locator("h3").innerText();
      const panelWidths = await card
        .locator(".plot")
        .evaluate((node) =>
          Object.entries(Reflect.get(node, "_fullLayout")).flatMap(([name, axis]) =>
            /^xaxis/.test(name) ? axis._length : [],
          ),
        );
      if (!(Math.min(...panelWidths) >= 100)) layoutErrors.push(`${title}: the panels' widths are ${panelWidths}`);
      layoutErrors.push(...(await findLayoutErrors(card)).map((error) => `${title}: ${error}`));
    }
    assert.deepEqual(layoutErrors, []);
    assert.ok((await page.evaluate(() => document.documentElement.scrollWidth)) <= width);
    assert.equal(await locateCard("Accuracy").locator(".scatterlayer .point").count(), scoreCount);
    assert.match((await locateCard("Confusion").locator(".xtick").allTextContents()).join(), /in remission/);
  });
}

await import("./batch_export_tests.js");

await test("the page logs no errors and makes no network requests", () => assert.deepEqual(errors, []));
await browser.close();
