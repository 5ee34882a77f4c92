// Computes axis ranges and ticks.

import { escapeMarkup } from "page/plots/markup.js";
import { computeExtent } from "page/util/rows.js";

/**
 * Returns an axis with `names` as tick labels at 0, 1, 2, ..., so that plotly.js does not parse a name such as "007" as
 * a number.
 * @param {unknown[]} names
 */
export const createCategoryAxis = (names) => ({
  tickvals: names.map((_, i) => i),
  ticktext: names.map(escapeMarkup),
  range: [-0.5, names.length - 0.5],
});

/** Returns the range of `values` with padding at both ends. @param {(number | null)[]} values */
export function computePaddedRange(values) {
  const [low, high] = computeExtent(values);
  // The padding has a lower bound, because values that differ only by rounding error would give an axis without ticks.
  const padding = 0.06 * (Math.max(high - low, 1e-3 * Math.abs(high)) || 1);
  return Number.isFinite(low) ? [low - padding, high + padding] : [0, 1];
}

/** Returns tick attributes for round values that all have the same number of decimals. @param {number[]} range */
export function computeTicks([low, high], maxIntervalCount = 6) {
  const minSpacing = Math.abs(high - low) / maxIntervalCount;
  const powerOfTen = 10 ** Math.floor(Math.log10(minSpacing));
  const dtick = powerOfTen * ([1, 2, 5].find((factor) => factor * powerOfTen >= minSpacing) ?? 10);
  if (!(dtick > 1e-7 && dtick < 1e5)) return {};
  return { tick0: 0, dtick, tickformat: `.${Math.max(0, -Math.floor(Math.log10(dtick) + 1e-9))}f` };
}
