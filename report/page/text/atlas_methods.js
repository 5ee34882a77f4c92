// Generates the paragraph of the methods text that describes the anatomical atlas.

import { getAnovaName } from "page/data/covariates.js";
import { getAtlasSpaceName } from "page/data/regions.js";
import { getSourceCaveat } from "page/plots/brain_plot.js";
import { describeRegionTestMethods } from "page/text/permutation_text.js";
import { joinSentences } from "page/util/format.js";

/** @import {Settings} from "page/data/settings.js" */

/** Returns "" if the analysis has no atlas. @param {Settings} settings */
export function describeAtlasMethods(settings) {
  const { analysis } = settings;
  const { atlas } = analysis.settings;
  if (!atlas?.volume) return "";
  const spaceName = getAtlasSpaceName(analysis);
  const hasFollowUps = ["simple_effects", "pairwise", "correlations"].some((name) =>
    analysis.hasTable(`region_${name}`),
  );
  const labelledUnits = settings.isEnabled("cube.box")
    ? "voxel"
    : `neuron${analysis.hasTable("channel_regions") ? " and voxel" : ""}`;
  return joinSentences(
    `Each ${labelledUnits} was assigned to a region of the atlas`,
    `${atlas.volume.split("/").at(-1)}, in ${spaceName} space.`,
    spaceName === "MNI" &&
      "Coordinates were converted between MNI and Talairach space by the icbm2tal transform (Lancaster et al., 2007).",
    analysis.hasTable("region_means") &&
      "A region's weight was the mean weight of the synapses that ended at its neurons. Tests within a " +
        "region used its change in training.",
    analysis.hasTable("region_anova") &&
      `The ${getAnovaName(analysis)}${hasFollowUps ? " and the follow-up tests at sites were" : " was"} repeated with region as a within-subject factor, instead of hemisphere and site.`,
    describeRegionTestMethods(analysis),
    getSourceCaveat(analysis),
  );
}
