// The server names the field at fault by its path in the request. The page names it as its control does.

import { nameOf } from "./i18n.js";

/** The control for the field at fault, which has that field's `name`. @param {import("./http.js").ApiError} error @param {Element | undefined} scope */
export function controlAtFault({ loc }, scope) {
  return scope?.querySelector(`[name="${CSS.escape(String(loc.at(-1)))}"]`) ?? undefined;
}

/** @param {import("./http.js").ApiError} error @param {Element | undefined} scope Where its control would be. */
export function inPagesWords(error, scope) {
  const path = error.loc.map((part) => (typeof part === "number" ? `[${part}]` : `.${part}`)).join("");
  const label = controlAtFault(error, scope)?.ariaLabel ?? nameOf("page.parameter", String(error.loc.at(-1)));
  return error.message.replaceAll(`\`${path.slice(1)}\``, () => `“${label}”`);
}
