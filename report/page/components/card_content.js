// Computes what a card shows for the values of its controls. The page and the batch export both use it.

import { SubplotGrid } from "page/plots/subplot_grid.js";

/** @import {Card, CardContent} from "page/components/card.js" */
/** @import {CardView} from "page/components/card_view.js" */

/** @param {Card} card */
export const listTableNames = (card) => [...card.requiredTables, ...(card.optionalTables ?? [])];

/**
 * The card's tables must be loaded.
 * @param {Card} card @param {CardView} view @param {number} availableWidth In pixels.
 * @returns {CardContent}
 */
export function createCardContent(card, view, availableWidth = Infinity) {
  const oversizedTable = listTableNames(card).find((tableName) => view.analysis.exceedsRowLimit(tableName));
  if (oversizedTable)
    return {
      caption: "",
      warning: `The table ${oversizedTable} has too many rows for the report. Use spikestudy export to read it.`,
    };
  view.beginRender();
  SubplotGrid.availableWidth = availableWidth;
  const hasEmptyTable = card.requiredTables.some((tableName) => view.getRows(tableName).length === 0);
  return hasEmptyTable ? { caption: "This result is not available for the selected data subset." } : card.render(view);
}

/** Returns text such as "Band: alpha; Measure: weight". @param {CardView} view */
export const describeChoices = (view) =>
  view
    .listChoices()
    .map(({ label, text }) => `${label}: ${text}`)
    .join("; ");

/** Returns the texts that identify a figure within a report. @param {Card} card @param {CardView} view */
export const listNameParts = (card, view) => [
  view.analysis.study.name,
  view.analysis.name,
  card.title.toLowerCase(),
  ...view.listChoices().map(({ label, text }) => `${label.toLowerCase()} ${text}`),
];
