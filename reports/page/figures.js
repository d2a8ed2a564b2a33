// Numbers as text. The figures of rows arrive already written by figure.c, so these serve only
// frames, calls, source lines and rounds.

/**
 * With true minus signs and arrows.
 * @param {string} figure
 */
export function typeset(figure) {
  return figure.replaceAll("->", "→").replaceAll("-", "−");
}

/**
 * @param {number} value
 * @param {number} digits
 */
export function toDigits(value, digits = 3) {
  return value.toLocaleString("en-US", { maximumSignificantDigits: digits });
}

/**
 * @param {number} count
 * @param {string} noun
 */
export function counted(count, noun) {
  return `${count.toLocaleString("en-US")} ${noun}${count === 1 ? "" : "s"}`;
}

/**
 * A frame's two levels and their change, rounded alike, as figure_difference() rounds a row's.
 * @param {number} base
 * @param {number} next
 * @param {number} halfWidth NaN if it is unknown
 */
export function difference(base, next, halfWidth) {
  /** @type {(value: number, digits: number) => number} */
  const decimalsFor = (value, digits) => (value ? digits - 1 - Math.floor(Math.log10(value)) : 0);
  const larger = Math.max(base, next);
  const ofInterval = halfWidth > 0 ? decimalsFor(halfWidth / 2, 1) : decimalsFor(larger, 3);
  let decimals = Math.min(9, Math.max(0, ofInterval, decimalsFor(larger, 2)));
  /** @param {number} value */
  const steps = (value) => Math.sign(value) * Math.round(Math.abs(value) * 10 ** decimals);
  const delta = next - base;
  for (let extra = 0; extra < 6 && steps(next) - steps(base) !== steps(delta); extra++) decimals++;
  /** @param {number} value */
  const text = (value) =>
    value.toLocaleString("en-US", {
      minimumFractionDigits: decimals,
      maximumFractionDigits: decimals,
    });
  /** @param {number} value */
  const level = (value) => (steps(value) === 0 ? toDigits(value, 1) : text(value));
  const sign = ["−", "", "+"][Math.sign(steps(delta)) + 1];
  const least = halfWidth > 0 ? 10 ** -decimals : 0;
  const width = Number.isNaN(halfWidth) ? "?" : text(Math.max(halfWidth, least));
  return {
    levels: `${level(base)} → ${level(next)}`,
    change: `${sign}${text(Math.abs(delta))} ±${width}`,
  };
}

/**
 * The CSS class that colours a change in a cost.
 * @param {boolean} significant
 * @param {number} delta
 */
export function emphasisOf(significant, delta) {
  if (!significant) return "plain";
  return delta > 0 ? "worse" : "better";
}
