// A classroom server may want a class code. The QR code carries it as ?code=…; otherwise we ask.

import { h, setText } from "../core/dom.js";
import { call, onLocked, setClassCode } from "../core/http.js";
import { t } from "../core/i18n.js";
import { openDialog } from "../core/popups.js";
import { recall, remember } from "../core/storage.js";

/** @param {string} code */
function useCode(code) {
  remember("code", code);
  setClassCode(code);
}

/** @returns {Promise<void>} Once the server has accepted one. */
function askForCode() {
  const input = h("input", {
    type: "text",
    required: true,
    autofocus: true,
    autocapitalize: "off",
    id: "class-code",
  });
  const refusal = h("p", { class: "error", role: "alert" });
  const form = h(
    "form",
    { class: "stack" },
    h("label", { for: input.id }, t("page.class_code_prompt")),
    h("div", { class: "copy-row" }, input, h("button", { class: "primary" }, t("page.class_code_enter"))),
    refusal,
  );
  const dialog = openDialog(t("page.class_code"), form);
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    useCode(input.value.trim());
    if ((await call("classroom")).code_accepted) dialog.close("accepted");
    else setText(refusal, t("page.class_code_wrong"));
  });
  return new Promise((resolve) => {
    dialog.addEventListener("close", () =>
      resolve(dialog.returnValue === "accepted" ? undefined : askForCode()),
    );
  });
}

/** @param {Promise<void>} messages Resolves once there are words to ask in. */
export function enterClass(messages) {
  const address = new URL(location.href);
  useCode(address.searchParams.get("code") ?? recall("code") ?? "");
  address.searchParams.delete("code");
  history.replaceState(null, "", address);

  /** @type {Promise<void> | undefined} Several calls may be refused at once. They share one dialog. */
  let asking;
  onLocked(() => {
    asking ??= messages.then(askForCode).then(() => {
      asking = undefined;
    });
    return asking;
  });
}
