// The column of interval bars, as writers/html/table.c draws it. It is drawn here again because
// its axis follows the rows that are shown.
import { element, shape } from "./dom.js";
import { toDigits, typeset } from "./figures.js";

/** @import { Cost } from "./profile.js" */

export class IntervalPlot {
  /** @param {Cost[]} costs all that share the axis */
  constructor(costs) {
    this.low = Math.min(0, ...costs.map((cost) => cost.low));
    this.high = Math.max(0, ...costs.map((cost) => cost.high));
    this.length = this.high - this.low || 1;
  }

  /** @param {number} value */
  x(value) {
    return `${5 + (90 * (value - this.low)) / this.length}%`;
  }

  axis(plus = "+") {
    const power = 10 ** Math.floor(Math.log10(this.length / 4));
    const step = power * ([1, 2, 5].find((factor) => factor * power >= this.length / 4) ?? 10);
    const plot = shape("svg", { "aria-hidden": "true" });
    for (let i = Math.ceil(this.low / step) || 0; i * step <= this.high; i++) {
      const place = { x: this.x(i * step), y: "100%", dy: -12, class: i === 0 ? "origin" : "" };
      plot.append(shape("text", place, typeset(`${i > 0 ? plus : ""}${toDigits(i * step)}`)));
    }
    return element("td", { class: "plot" }, plot);
  }

  /** @param {Cost | null} cost */
  cell(cost) {
    const zero = shape("line", { class: "zero", x1: this.x(0), x2: this.x(0), y2: "100%" });
    const plot = shape("svg", { "aria-hidden": "true" }, zero);
    if (cost?.isKnown) {
      const [x1, x2] = [this.x(cost.low), this.x(cost.high)];
      plot.append(
        shape("line", { class: "interval", x1, x2, y1: 14, y2: 14 }),
        shape("circle", { class: "point", cx: this.x(cost.delta), cy: 14, r: 3.5 }),
      );
    }
    return element("td", { class: "plot" }, plot);
  }
}
