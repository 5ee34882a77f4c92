// Interprets the tables in which one factor of each row holds a contrast, such as "T2 - T1".

import { getValues } from "page/util/rows.js";

/** @import {CardView} from "page/components/card_view.js" */
/** @import {Row} from "page/util/rows.js" */

/**
 * Adds a drop-down list of the `factors` that have contrasts in `rows`, and returns the selected factor and its rows.
 * @param {CardView} view @param {Row[]} rows @param {string[]} factors
 */
export function selectContrasts(view, rows, factors) {
  // A contrast is a level that no model has.
  const models = view.getRows("model_weights");
  const rowsByFactor = new Map(
    factors.map((factor) => {
      const levels = new Set(getValues(models, factor));
      return [factor, rows.filter((row) => !levels.has(row[factor]))];
    }),
  );
  const factor = view.addSelect(
    "Compare",
    factors.filter((name) => rowsByFactor.get(name)?.length),
  );
  return { factor, contrastRows: rowsByFactor.get(factor) ?? rows };
}
