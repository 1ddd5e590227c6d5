// The Share dialog: the link, the code to embed it, and the way into a classroom.

import { h, replace } from "../core/dom.js";
import { copyText } from "../core/files.js";
import { call, currentClassCode } from "../core/http.js";
import { t } from "../core/i18n.js";
import { encodeLink } from "../core/link.js";
import { openDialog } from "../core/popups.js";
import { stageFields } from "../stage/fields.js";
import { EMBEDDED, embedQuery } from "../stage/parts.js";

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
  const copy = h("button", { type: "button", onclick: () => copyText(box.value) }, t("page.copy"));
  return h(
    "section",
    { class: "stack" },
    h("h3", {}, title),
    h("div", { class: "copy-row" }, box, copy),
    ...notes,
  );
}

/** @param {State} state @param {(query: string) => URL} address */
function embedSection(state, address) {
  const code = (query = "") =>
    `<iframe src="${address(query)}" width="720" height="640" title="Descent Lab"></iframe>`;
  const choices = h("details", {}, h("summary", {}, t("page_talk.choose_parts")));
  const section = copySection(
    t("page.embed"),
    code(),
    h("p", { class: "note" }, t("page.embed_help")),
    choices,
  );
  const box = /** @type {HTMLInputElement} */ (section.querySelector("input"));
  const onChange = (/** @type {Stage} */ stage) => box.setAttribute("value", code(embedQuery(stage)));
  const fill = () => choices.append(stageFields(state, { show: EMBEDDED }, onChange));
  choices.addEventListener("toggle", fill, { once: true });
  return section;
}

/** @param {Api["Classroom"]} room The answer of GET /classroom. */
function classroomSection({ address, qr_code, code_required, note }) {
  return h(
    "section",
    { class: "classroom" },
    h("h3", {}, t("page.classroom")),
    qr_code && h("img", { src: qr_code, alt: t("page.qr_code") }),
    address && h("p", { class: "address" }, address),
    code_required && h("p", { class: "address" }, `${t("page.class_code")}: ${currentClassCode()}`),
    note && h("p", { class: "note" }, note),
  );
}

/** @param {Api["Classroom"] | undefined} room Until it is known, links are to this address. */
function baseOf(room) {
  return (LOOPBACK.includes(location.hostname) && room?.address) || location.href;
}

/** @param {State} state @param {string} fragment @param {Api["Classroom"] | undefined} room */
export function linkSection({ request, results }, fragment, room) {
  const { dataset } = request.problem;
  const uploaded = dataset && !results.catalog.datasets.some((sample) => sample.id === dataset);
  const caution = (/** @type {string} */ key) => h("p", { class: "note" }, t(key));
  return copySection(
    t("page.link"),
    new URL(`./${fragment}`, baseOf(room)).href,
    caution(uploaded ? "page.link_needs_dataset" : "page.link_holds_all"),
    LOOPBACK.includes(location.hostname) && !room?.address && caution("page.link_is_local"),
  );
}

/** @param {State} state @param {string} fragment @param {Api["Classroom"] | undefined} room */
function sections(state, fragment, room) {
  return [
    room?.enabled && classroomSection(room),
    linkSection(state, fragment, room),
    embedSection(state, (query) => new URL(`embed${query}${fragment}`, baseOf(room))),
  ];
}

/** It opens at once, since a link needs no server. @param {App} app */
export async function openShareDialog({ store, shareSections }) {
  const [state, leaving] = [store.get(), new AbortController()];
  const dialog = openDialog(t("page.share"));
  const body = /** @type {Element} */ (dialog.lastElementChild);
  dialog.addEventListener("close", () => leaving.abort());
  const fragment = await encodeLink(state);
  const more = shareSections.map((section) => section(() => dialog.close()));
  replace(body, ...sections(state, fragment, undefined), ...more);
  const room = await call("classroom", undefined, { signal: leaving.signal }).catch(() => undefined);
  if (room?.enabled || room?.address) replace(body, ...sections(state, fragment, room), ...more);
}
