// Why the request was refused: in place of the verdicts, and beside the control at fault.

import { byId, h, setText } from "../core/dom.js";
import { controlAtFault, inPagesWords } from "../core/refusals.js";

/** @param {Store} store */
export function createRefusal(store) {
  const element = h("p", { class: "error", id: "refusal", role: "alert" });
  const beside = h("p", { class: "error small", id: "refusal-beside", "aria-hidden": "true" });
  store.watchText(
    (state) => state.results.error,
    ({ results: { error, catalog } }) => {
      const [part, index] = error?.loc ?? [];
      const scope =
        part === "methods" ? byId("runs").querySelectorAll(".run")[Number(index)] : byId("sidebar");
      for (const each of [element, beside]) setText(each, error ? inPagesWords(error, scope, catalog) : "");
      const row = error && controlAtFault(error, scope)?.closest(".rate, .field");
      if (row) row.after(beside);
      else beside.remove();
    },
  );
  return element;
}
