import { byId } from "../core/dom.js";
import { t } from "../core/i18n.js";
import { createFormulaBox } from "./formula.js";
import { createPresets } from "./presets.js";

/** The Function tab's pane. @param {App} app */
export function mountFunctionPane(app) {
  byId("problem").ariaLabel = t("page.problem");
  byId("function-pane").append(...createPresets(app), ...createFormulaBox(app));
}
