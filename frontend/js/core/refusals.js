// The server names the field at fault by its path in the request. The page names it as its control does.

import { named } from "./catalog.js";
import { nameOf } from "./i18n.js";

/** The control for the field at fault, which has that field's `name`. @param {import("./http.js").ApiError} error @param {Element | undefined} scope */
export function controlAtFault({ loc }, scope) {
  return scope?.querySelector(`[name="${CSS.escape(String(loc.at(-1)))}"]`) ?? undefined;
}

/** What the page calls a choice or a setting that a sentence mentions. @param {string} name @param {Api["Catalog"]} catalog */
function labelOf(name, { optimizers, line_searches, variants, method, regression }) {
  const choice = named([...optimizers, ...line_searches, ...variants], name);
  return choice?.label ?? (named([...method, ...regression], name) && nameOf("page.parameter", name));
}

/** @param {import("./http.js").ApiError} error @param {Element | undefined} scope Where its control would be. @param {Api["Catalog"]} catalog */
export function inPagesWords(error, scope, catalog) {
  const path = error.loc.map((part) => (typeof part === "number" ? `[${part}]` : `.${part}`)).join("");
  const label = controlAtFault(error, scope)?.ariaLabel ?? nameOf("page.parameter", String(error.loc.at(-1)));
  return error.message.replace(/`([^`]+)`/g, (whole, name) => {
    const words = name === path.slice(1) ? label : labelOf(name, catalog);
    return words ? `“${words}”` : whole;
  });
}
