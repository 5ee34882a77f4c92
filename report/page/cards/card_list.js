// All figures and tables, in the order of the page.

import * as activityCards from "page/cards/activity_cards.js";
import * as correlationCards from "page/cards/correlation_cards.js";
import * as couplingCards from "page/cards/coupling_cards.js";
import * as comparisonCards from "page/cards/comparison_cards.js";
import * as erpCards from "page/cards/erp_cards.js";
import * as forecastCards from "page/cards/forecast_cards.js";
import * as permutationMapCards from "page/cards/permutation_map_cards.js";
import * as permutationTableCards from "page/cards/permutation_table_cards.js";
import * as foldCards from "page/cards/fold_cards.js";
import * as predictionCards from "page/cards/prediction_cards.js";
import * as scoreCards from "page/cards/score_cards.js";
import * as regionCards from "page/cards/region_cards.js";
import * as routeCards from "page/cards/route_cards.js";
import * as scalpCards from "page/cards/scalp_cards.js";
import * as signalCards from "page/cards/signal_cards.js";
import * as statisticsCards from "page/cards/statistics_cards.js";
import * as sweepCards from "page/cards/sweep_cards.js";
import * as synapseCards from "page/cards/synapse_cards.js";
import * as voxelListCards from "page/cards/voxel_list_cards.js";
import * as weightCards from "page/cards/weight_cards.js";
import { variableValues } from "page/cards/variable_cards.js";

export const cards = [
  weightCards.siteMeans,
  statisticsCards.anova,
  statisticsCards.ancova,
  statisticsCards.simpleEffects,
  statisticsCards.pairwise,
  correlationCards.correlations,
  correlationCards.correlationScatter,
  scalpCards.scalpMaps,
  scalpCards.voxelMaps,
  variableValues,
  permutationMapCards.channelTestMaps,
  permutationMapCards.voxelTestMaps,
  permutationTableCards.clusterTable,
  permutationTableCards.significantChannels,
  permutationTableCards.significantVoxels,
  regionCards.regionMeans,
  statisticsCards.regionAnova,
  statisticsCards.regionAncova,
  permutationTableCards.significantRegions,
  statisticsCards.regionSimpleEffects,
  statisticsCards.regionPairwise,
  correlationCards.regionCorrelations,
  couplingCards.channelNetwork,
  couplingCards.siteNetwork,
  couplingCards.couplingTests,
  synapseCards.connections,
  synapseCards.connectionChanges,
  synapseCards.groupDifferences,
  regionCards.regionConnections,
  routeCards.routeTrees,
  routeCards.routeTable,
  scalpCards.interactions,
  weightCards.histograms,
  weightCards.activationLevels,
  statisticsCards.jackknife,
  erpCards.waveforms,
  erpCards.differenceWaves,
  erpCards.voltageMaps,
  signalCards.encoding,
  activityCards.activityOverTime,
  activityCards.activityAtLatencies,
  scoreCards.accuracy,
  scoreCards.scores,
  scoreCards.regressionScores,
  forecastCards.forecastScores,
  comparisonCards.methodComparisons,
  forecastCards.forecastsOverTime,
  predictionCards.confusionMatrices,
  predictionCards.predictedValues,
  comparisonCards.importanceMaps,
  comparisonCards.importanceTable,
  sweepCards.parameterImportance,
  sweepCards.parameterSweep,
  sweepCards.searchProgress,
  foldCards.selectedInputs,
  voxelListCards.selectedVoxels,
  foldCards.folds,
  weightCards.cubeHealth,
  statisticsCards.sampleCounts,
];
