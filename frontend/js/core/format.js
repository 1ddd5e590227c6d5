import { t } from "./i18n.js";

const SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹";
const SUBSCRIPTS = "₀₁₂₃₄₅₆₇₈₉";

/** @param {number} value @param {number} digits Significant ones. */
export function rounded(value, digits) {
  return Number(value.toPrecision(digits));
}

/**
 * A number for reading: −0.25, 1234, 2.14×10⁻⁷, or a dash for none.
 * @param {number | null | undefined} value
 * @param {number} [digits] Significant ones.
 */
export function formatNumber(value, digits = 4) {
  if (value === null || value === undefined || !Number.isFinite(value)) return "–";
  const size = Math.abs(value);
  if (size === 0 || (size >= 1e-3 && size < 1e6)) return String(rounded(value, digits)).replace("-", "−");
  const [mantissa, exponent] = value.toExponential(digits - 1).split("e");
  return `${String(Number(mantissa)).replace("-", "−")}×${formatPower(Number(exponent))}`;
}

/** 10⁻⁷. @param {number} exponent */
export function formatPower(exponent) {
  return `10${String(exponent).replace(/./g, (sign) => SUPERSCRIPTS[Number(sign)] ?? "⁻")}`;
}

/** The server's sentences write 2.7e-07, which the page prints as its tables do. @param {string} [sentence] */
export function formatSentence(sentence = "") {
  return sentence
    .replace(/(?<![\w.])-?\d+(\.\d+)?e[-+]\d+/g, (number) => formatNumber(Number(number), 6))
    .replace(/(?<=[ (])-(?=\d)/g, "−");
}

const COUNTS = new Intl.NumberFormat("en-US");

/** @param {number} count */
export function formatCount(count) {
  return COUNTS.format(count);
}

/** @param {(number | null)[]} values @param {number} [digits] */
export function formatVector(values, digits) {
  const numbers = values.map((value) => formatNumber(value, digits));
  return numbers.length === 1 ? numbers[0] : `(${numbers.join(", ")})`;
}

/** A variable as it is printed: w1 as w₁. Longer names stay as they are. @param {string} name */
export function formatName(name) {
  if (name === "intercept") return t("page.parameter_intercept").toLowerCase();
  return /^[a-z]\d+$/i.test(name) ? name.replace(/\d/g, (digit) => SUBSCRIPTS[Number(digit)]) : name;
}

/** Reads a typed number. NaN if it isn't one. @param {string} text */
export function parseNumber(text) {
  const plain = text.trim().replaceAll("−", "-");
  return /^[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$/i.test(plain) && Number.isFinite(Number(plain))
    ? Number(plain)
    : Number.NaN;
}
