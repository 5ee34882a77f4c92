// Lists the variants of a card that the batch export saves.

import { createCardContent } from "page/components/card_content.js";
import { CardView } from "page/components/card_view.js";

/** @import {Analysis} from "page/data/analysis.js" */
/** @import {Card, CardContent} from "page/components/card.js" */
/** @import {Menu} from "page/components/card_view.js" */

/** @typedef {Map<string, unknown>} MenuValues The selected option for each menu's key. */

/**
 * The other protocol has data leakage, the other repeats differ only in their random seed, and another correlation
 * coefficient changes no point of a plot.
 * @param {Menu} menu @param {CardContent} content
 */
const isFixed = ({ label, options }, { plot }) =>
  label === "Protocol" || label === "Repeat" || (plot !== undefined && options.includes("kendall"));

/** @param {Menu} menu */
const isCrossed = ({ label, selectsLevel }) => selectsLevel || label === "Measure";

/** @param {Analysis} analysis @param {Card} card @param {MenuValues} values */
export function createVariant(analysis, card, values) {
  const view = new CardView(analysis, () => {});
  for (const [key, value] of values) view.setValue(key, value);
  try {
    return { values, view, content: createCardContent(card, view) };
  } catch (error) {
    const selection = [...values.values()].map(String).join(", ");
    throw new Error(`"${card.title}" of "${analysis.name}" (${selection}) could not be rendered: ${error}`);
  }
}

/**
 * Yields every combination of the menus of levels and measures. For each, it yields the defaults of the other menus,
 * and each option of one of them at a time, so that their numbers of options add and do not multiply.
 * @param {Analysis} analysis @param {Card} card
 * @param {MenuValues} values The menus that are already decided. A menu's options can depend on earlier menus.
 * @param {boolean} isVaried Whether `values` has an option other than the default for a menu that is not crossed.
 * @returns {Generator<ReturnType<typeof createVariant>>}
 */
export function* generateVariants(
  analysis,
  card,
  values = new Map(),
  isVaried = false,
  variant = createVariant(analysis, card, values),
) {
  const menu = variant.view.menus.find(
    (candidate) => candidate.options.length > 1 && !values.has(candidate.key) && !isFixed(candidate, variant.content),
  );
  if (!menu) return yield variant;
  const [defaultOption, ...otherOptions] = menu.options;
  const addValue = (/** @type {unknown} */ option) => new Map(values).set(menu.key, option);
  yield* generateVariants(analysis, card, addValue(defaultOption), isVaried, variant);
  if (isVaried && !isCrossed(menu)) return;
  for (const option of otherOptions)
    yield* generateVariants(analysis, card, addValue(option), isVaried || !isCrossed(menu));
}
