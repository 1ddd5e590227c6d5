// The form that chooses a stage's pictures, controls and slider.

import { checkbox, numberBox, select } from "../core/controls.js";
import { h, setText } from "../core/dom.js";
import { call } from "../core/http.js";
import { t } from "../core/i18n.js";
import { mergePatch } from "../core/merge.js";
import { CONTROLS, PICTURES, USUAL } from "./parts.js";
import { sliderName } from "./slider.js";

/** @param {{vary: string, run?: number | null} | undefined} slider */
const keyOf = (slider) => (slider ? `${slider.vary} ${slider.run ?? ""}` : "");

/** @param {State} state @param {Api["Slider"] | undefined} slider @param {(slider?: Api["Slider"]) => void} onChange */
function sliderFields(state, slider, onChange) {
  /** @type {Api["FilledSlider"][]} */
  let offered = [];
  const fault = h("p", { class: "error", role: "alert" });
  const chosen = () => offered.find((each) => keyOf(each) === keyOf(slider));
  const picker = select({
    label: t("page_talk.slider"),
    options: [],
    onChange(key) {
      const { vary, run } = offered.find((each) => keyOf(each) === key) ?? {};
      change(vary ? mergePatch({ vary }, { run }) : undefined);
    },
  });
  const boxes = /** @type {const} */ (["from", "to", "count"]).map((name) => {
    const label = t(`page_talk.${name}`);
    const onChange = (/** @type {number | null} */ value) => change(mergePatch(slider, { [name]: value }));
    const box = numberBox({ label, integer: name === "count", onChange });
    return { name, box, row: h("label", { class: "row" }, label, box.element) };
  });

  function render() {
    const values = chosen()?.values ?? [];
    const usual = { from: values[0], to: values.at(-1), count: values.length || undefined };
    const listed = slider && !chosen() ? [...offered, slider] : offered;
    picker.setOptions([
      { name: "", label: t("page_talk.no_slider") },
      ...listed.map((each) => ({ name: keyOf(each), label: sliderName(state, each) })),
    ]);
    picker.set(keyOf(slider));
    for (const { name, box, row } of boxes) {
      row.hidden = !slider;
      box.set(slider?.[name], usual[name]);
    }
  }

  /** @param {Api["Slider"] | undefined} next */
  async function change(next) {
    slider = next;
    onChange(slider);
    render();
    const refusal =
      next &&
      (await call("sliders", { request: state.request, slider }).then(
        () => "",
        (error) => error.message,
      ));
    if (slider === next) setText(fault, refusal ?? "");
  }

  render();
  call("sliders", { request: state.request }).then(
    ({ sliders }) => {
      offered = sliders;
      render();
    },
    (error) => setText(fault, error.message),
  );
  return [picker.element, ...boxes.map(({ row }) => row), fault];
}

/**
 * @param {State} state With the request that is staged.
 * @param {Stage} stage As it stands.
 * @param {(stage: Stage) => void} onChange
 * @param {string[]} [offered] The parts that can be chosen.
 */
export function stageFields(state, { show, slider }, onChange, offered = [...PICTURES, ...CONTROLS]) {
  const lacking = state.request.problem.kind === "regression" ? "second" : "fit";

  /** @param {string} part */
  function box(part) {
    const control = checkbox({
      label: t(`page_talk.part_${part}`),
      onChange(on) {
        show = [...(show ?? USUAL).filter((each) => each !== part), ...(on ? [part] : [])];
        onChange({ show, slider });
      },
    });
    control.set((show ?? USUAL).includes(part));
    return control.element;
  }

  const boxes = (/** @type {string[]} */ parts) =>
    parts.filter((part) => part !== lacking && offered.includes(part)).map(box);
  /** @param {string} title @param {Child[]} fields */
  const group = (title, fields) => [
    h("span", { "aria-hidden": "true" }, title),
    h("div", { role: "group", "aria-label": title }, ...fields),
  ];
  const sliding = sliderFields(state, slider, (next) => {
    slider = next;
    onChange({ show, slider });
  });
  return h(
    "div",
    { class: "stage-fields" },
    ...group(t("page_talk.pictures"), boxes(PICTURES)),
    ...group(t("page_talk.controls"), boxes(CONTROLS)),
    ...group(t("page_talk.slider"), sliding),
  );
}
