// Where a flame graph's frames go, and what they say.
import { difference, toDigits } from "./figures.js";

/** @import { Frame } from "./profile.js" */
/** @import { FrameSearch as Search } from "./search.js" */
/**
 * A frame as it is drawn. `above` marks the callers of the frame that is zoomed to.
 * @typedef {{frame: Frame, depth: number, left: number, width: number, above: boolean}} Box
 */

/**
 * The mean of the sides adds up as each side does, and keeps a vanished frame in view.
 * @param {Frame} frame
 * @param {string} side "base", "new", or "" for both
 */
export function weightOf(frame, side) {
  if (side === "") return (frame.base + frame.next) / 2;
  return side === "base" ? frame.base : frame.next;
}

/**
 * One box for callees too narrow to draw, since a gap would read as their caller's own time.
 * @param {Frame} parent
 * @param {Frame[]} children
 * @returns {Frame}
 */
function bundle(parent, children) {
  return {
    index: parent.index,
    name: "narrow frames",
    fn: null,
    base: children.reduce((sum, child) => sum + child.base, 0),
    next: children.reduce((sum, child) => sum + child.next, 0),
    halfWidth: NaN,
    significant: false,
    parent,
    children,
  };
}

/**
 * Boxes in preorder, with `left` and `width` as fractions. The focus and its callers span it all.
 * @param {Frame} focus
 * @param {string} side
 * @param {number} narrowest
 * @param {Search} search its matches, or a box that holds them, are drawn however narrow
 */
export function layOut(focus, side, narrowest, search) {
  /** @type {Frame[]} */
  const callers = [];
  for (let frame = focus.parent; frame; frame = frame.parent) callers.unshift(frame);
  /** @type {Box[]} */
  const boxes = callers.map((frame, depth) => ({ frame, depth, left: 0, width: 1, above: true }));
  const whole = weightOf(focus, side) || Infinity;

  /** @type {(frame: Frame, depth: number, left: number, width: number) => void} */
  const place = (frame, depth, left, width) => {
    boxes.push({ frame, depth, left, width, above: false });
    /** @type {Frame[]} */
    const narrow = [];
    for (const child of frame.children) {
      const part = weightOf(child, side) / whole;
      if (part >= narrowest || (part > 0 && (child.significant || search.singlesOut(child)))) {
        place(child, depth + 1, left, part);
        left += part;
      } else if (part > 0) {
        narrow.push(child);
      }
    }
    const rest = bundle(frame, narrow);
    const share = weightOf(rest, side) / whole;
    if (share >= narrowest || narrow.some((child) => search.holdsMatch(child)))
      boxes.push({ frame: rest, depth: depth + 1, left, width: share, above: false });
  };
  place(focus, callers.length, 0, 1);
  return boxes;
}

/**
 * @param {{base: number, next: number}} cost
 * @param {string} unit
 * @param {boolean} singleRun
 */
export function levelsOf({ base, next }, unit, singleRun) {
  return singleRun ? `${toDigits(next)}${unit}` : `${toDigits(base)} → ${toDigits(next)} ${unit}`;
}

/**
 * @param {Frame} frame
 * @param {string} unit
 * @param {boolean} singleRun
 */
export function describe(frame, unit, singleRun) {
  const levels = levelsOf(frame, unit, singleRun);
  if (frame.parent && !frame.fn) return `${levels}, too small to show one by one`;
  if (singleRun && !frame.parent) return levels;
  if (singleRun)
    return `${levels}, ±${Number.isNaN(frame.halfWidth) ? "?" : toDigits(frame.halfWidth, 1)}`;
  const text = difference(frame.base, frame.next, frame.halfWidth);
  const figures = `${text.levels} ${unit}, ${text.change}`;
  if (frame.significant) return `${figures}, significant`;
  const excludesZero = Math.abs(frame.next - frame.base) > frame.halfWidth;
  return `${figures}, ${excludesZero ? "not a finding among so many frames" : "not significant"}`;
}

/**
 * The box that an arrow key leads to.
 * @param {Box[]} boxes
 * @param {Box} from
 * @param {string} key
 */
export function neighbour(boxes, from, key) {
  const row = boxes.filter((box) => box.depth === from.depth);
  if (key === "ArrowLeft") return row[row.indexOf(from) - 1];
  if (key === "ArrowRight") return row[row.indexOf(from) + 1];
  if (key === "ArrowUp") return boxes.find((box) => box.frame === from.frame.parent);
  const children = boxes.filter((box) => box.frame.parent === from.frame);
  return children.sort((a, b) => b.width - a.width)[0];
}
