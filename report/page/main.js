// Builds the page. Each study has a summary, followed by the figures, tables and methods of each analysis.

import { cards } from "page/cards/card_list.js";
import { Analysis } from "page/data/analysis.js";
import { createCardElements } from "page/components/card.js";
import { loadAllTables } from "page/components/lazy_rendering.js";
import { trackScrollPosition } from "page/components/scroll_position.js";
import { createButton, createCopyButton, createElement, createWarning } from "page/util/dom.js";
import { createMethodsParagraphs, methodsTableNames } from "page/text/methods.js";
import { summarizeAnalysis, listNotes, describeResearchQuestion, summaryTableNames } from "page/text/summary.js";
import { formatCount, leakageWarning, joinSentences } from "page/util/format.js";

/** @import {Study} from "page/data/analysis.js" */
/** @import {Content} from "page/util/dom.js" */

/**
 * Creates a list that shows the first `maxVisibleCount` items and collapses the others.
 * @param {HTMLElement[]} items
 */
function createCollapsibleList(items, maxVisibleCount = 8) {
  const collapsedItems = createElement(
    "details",
    {},
    createElement("summary", {}, `${items.length - maxVisibleCount} more`),
    createElement("ul", {}, ...items.slice(maxVisibleCount)),
  );
  return createElement(
    "div",
    {},
    createElement("ul", {}, ...items.slice(0, maxVisibleCount)),
    items.length > maxVisibleCount ? collapsedItems : "",
  );
}

/** @param {string} text */
const createListItem = (text) => createElement("li", {}, text);

/** @param {string} id @param {Content} text */
const createLink = (id, text) => createElement("a", { href: `#${id}` }, text);

/** @param {Analysis} analysis */
function createIncompleteWarning({ storedAnalysis: { jobs }, study }) {
  return createWarning(
    joinSentences(
      `Incomplete: ${jobs.done} of ${formatCount(jobs.total, "job")} are done` +
        `${jobs.failed > 0 ? `, and ${jobs.failed} failed` : ""}.`,
      "No results are shown, because partial results would be misleading.",
      study.running
        ? "The study was still running when this report was written."
        : `${jobs.failed > 0 ? "Fix the cause and run" : "Run"} the study again to finish it.`,
    ),
  );
}

/** @param {Analysis} analysis @returns {Content[]} */
function renderSummary(analysis) {
  if (!analysis.storedAnalysis.complete) return [createIncompleteWarning(analysis)];
  const summaryItems = summarizeAnalysis(analysis);
  const listItems = [
    ...summaryItems.filter((summaryItem) => summaryItem.isWarning),
    ...summaryItems.filter((summaryItem) => !summaryItem.isWarning),
  ].map(({ text, details = [], isWarning }) =>
    createElement(
      "li",
      {},
      isWarning ? createWarning(text) : text,
      createElement("ul", {}, ...details.map(createListItem)),
    ),
  );
  const noteTexts = listNotes(analysis);
  const notesElement = createElement(
    "aside",
    { className: "notes" },
    createElement("b", {}, "Notes"),
    createCollapsibleList(noteTexts.map(createListItem)),
  );
  return [
    createElement("p", {}, describeResearchQuestion(analysis)),
    createCollapsibleList(listItems),
    noteTexts.length > 0 ? notesElement : "",
  ];
}

/** @param {Analysis} analysis @returns {Content[]} */
function renderResults(analysis) {
  if (!analysis.storedAnalysis.complete) return [createIncompleteWarning(analysis)];
  const methodsText = createElement(
    "div",
    {},
    ...createMethodsParagraphs(analysis).map((paragraph) => createElement("p", {}, paragraph)),
  );
  const scores = [...analysis.getRows("scores"), ...analysis.getRows("regression_scores")];
  if (scores.some((score) => score.protocol === "paper")) methodsText.append(createWarning(leakageWarning));
  const heading = createElement("header", {}, createElement("h3", {}, "Methods"), createCopyButton(methodsText));
  const hint = createElement(
    "p",
    { className: "secondary-text" },
    "Add how the recordings were acquired and cleaned. The store does not contain this information.",
  );
  const settingsElement = createElement("pre", {}, JSON.stringify(analysis.settings, null, 2));
  const settingsDetails = createElement("details", {}, createElement("summary", {}, "All settings"), settingsElement);
  const isGroupModelsDisabled = analysis.settings.group_models === false;
  return [
    isGroupModelsDisabled
      ? createElement(
          "p",
          { className: "secondary-text" },
          "group_models is false, so there are no figures of pooled models.",
        )
      : "",
    ...createCardElements(analysis, cards),
    createElement("section", { className: "methods" }, heading, methodsText, hint, settingsDetails),
  ];
}

/** @param {Study} study @param {string} id */
async function renderStudy(study, id) {
  const summary = createElement("div");
  const summaryHeading = createElement("header", {}, createElement("h2", {}, "Summary"), createCopyButton(summary));
  if (study.failures.length > 0) {
    summary.append(
      createWarning(`${formatCount(study.failures.length, "job")} failed in the last run:`),
      createCollapsibleList(
        study.failures.map((text) =>
          createListItem(text.replace(/\n.*/s, " (run spikestudy status for the full message)")),
        ),
        3,
      ),
    );
  }
  const provenance = `Revision ${study.revision}, computed by spikestudy ${study.version}.`;
  const article = createElement(
    "article",
    { id },
    createElement("h1", {}, study.name),
    createElement("p", { className: "secondary-text" }, provenance),
    createElement("section", { className: "summary" }, summaryHeading, summary),
  );
  const tableOfContents = createElement("ul");
  for (const [analysisIndex, storedAnalysis] of study.analyses.entries()) {
    const analysis = new Analysis(study, storedAnalysis);
    await analysis.loadTables(["sample_counts", ...summaryTableNames, ...methodsTableNames]);
    const sectionId = `${id}-${analysisIndex}`;
    const title = `${analysis.name} (${analysis.settings.type})`;
    summary.append(createElement("h3", {}, createLink(sectionId, title)), ...renderSummary(analysis));
    const section = createElement(
      "section",
      { id: sectionId, className: "analysis" },
      createElement("h2", {}, title),
      ...renderResults(analysis),
    );
    article.append(section);
    const entries = [...section.querySelectorAll("h3")].map((heading, headingIndex) => {
      heading.id = `${sectionId}-${headingIndex}`;
      return createElement("li", {}, createLink(heading.id, heading.textContent ?? ""));
    });
    const analysisLink = createElement(
      "summary",
      {},
      createLink(sectionId, storedAnalysis.complete ? analysis.name : `${analysis.name} (incomplete)`),
    );
    tableOfContents.append(
      createElement(
        "li",
        {},
        createElement("details", { open: analysisIndex === 0 }, analysisLink, createElement("ul", {}, ...entries)),
      ),
    );
  }
  return {
    article,
    tableOfContents: createElement("div", {}, createElement("b", {}, createLink(id, study.name)), tableOfContents),
  };
}

/** @type {Study[]} */
const studies = JSON.parse(document.getElementById("studies")?.textContent ?? "");
const [nav, main] = ["nav", "main"].map((tag) => document.getElementsByTagName(tag)[0]);
document.title = `${studies.map((study) => study.name).join(", ")}: spikestudy report`;
for (const [studyIndex, study] of studies.entries()) {
  const { article, tableOfContents } = await renderStudy(study, `study-${studyIndex}`);
  main.append(article);
  nav.append(tableOfContents);
}
await loadAllTables();
nav.append(createButton("Print", () => print()));
trackScrollPosition();
main.ariaBusy = "false";
