// Maps of many runs, and the shape of the landscape that explains them.

import { mountBasins } from "./basins.js";
import { mountConvexity } from "./convexity.js";
import { mountPenalty } from "./penalty.js";
import { mountRace } from "./race.js";
import { mountRates } from "./rates.js";
import { mountSeeds } from "./seeds.js";
import { mountStationary } from "./stationary.js";

/** @param {App} app */
export function mountExplore(app) {
  for (const part of [
    mountBasins,
    mountRates,
    mountRace,
    mountSeeds,
    mountStationary,
    mountConvexity,
    mountPenalty,
  ])
    part(app);
}
