// The Share dialog: the link, the code to embed it, and the way into a classroom.

import { h } from "../core/dom.js";
import { copyText } from "../core/files.js";
import { call } from "../core/http.js";
import { t } from "../core/i18n.js";
import { encodeLink } from "../core/link.js";
import { openDialog } from "../core/popups.js";
import { recall } from "../core/storage.js";

const LOOPBACK = ["localhost", "127.0.0.1", "[::1]"];

/** @param {string} title @param {string} text @param {...Child} notes */
function copySection(title, text, ...notes) {
  const box = h("input", {
    type: "text",
    readonly: true,
    value: text,
    "aria-label": title,
    onfocus: () => box.select(),
  });
  const copy = h("button", { type: "button", onclick: () => copyText(text) }, t("page.copy"));
  return h(
    "section",
    { class: "stack" },
    h("h3", {}, title),
    h("div", { class: "copy-row" }, box, copy),
    ...notes,
  );
}

/** @param {Api["Classroom"]} room The answer of GET /classroom. */
function classroomSection({ address, qr_code, code_required, note }) {
  return h(
    "section",
    { class: "classroom" },
    h("h3", {}, t("page.classroom")),
    qr_code && h("img", { src: qr_code, alt: t("page.qr_code") }),
    address && h("p", { class: "address" }, address),
    code_required && h("p", { class: "address" }, `${t("page.class_code")}: ${recall("code") ?? ""}`),
    note && h("p", { class: "note" }, note),
  );
}

/** @param {Store} store */
export async function openShareDialog(store) {
  const { request, view, results } = store.get();
  const [fragment, room] = await Promise.all([encodeLink({ request, view }), call("classroom")]);
  const local = LOOPBACK.includes(location.hostname);
  const base = (local && room.address) || location.href;
  const embed = new URL(`embed${fragment}`, base);
  const { dataset } = request.problem;
  const uploaded = dataset && !results.catalog.datasets.some((sample) => sample.id === dataset);
  const caution = (/** @type {string} */ key) => h("p", { class: "note" }, t(key));
  openDialog(
    t("page.share"),
    room.enabled && classroomSection(room),
    copySection(
      t("page.link"),
      new URL(`./${fragment}`, base).href,
      caution(uploaded ? "page.link_needs_dataset" : "page.link_holds_all"),
      local && !room.address && caution("page.link_is_local"),
    ),
    copySection(
      t("page.embed"),
      `<iframe src="${embed}" width="720" height="640" title="Descent Lab"></iframe>`,
      caution("page.embed_help"),
    ),
  );
}
