// Searching a flame graph. A function's whole name finds it alone, and other text finds every name
// that contains it.
import { counted, typeset } from "./figures.js";
import { levelsOf, weightOf } from "./frames.js";

/** @import { Frame, Profile } from "./profile.js" */

export class FrameSearch {
  /**
   * @param {string} text
   * @param {Profile} profile
   * @param {Frame[]} frames the whole tree
   * @param {string} side frames that cost nothing there are not drawn, and so do not match
   */
  constructor(text, profile, frames, side) {
    const wanted = text.trim().toLowerCase();
    const similar = profile.functions.filter((fn) => fn.name.toLowerCase().includes(wanted));
    const named = similar.filter((fn) => fn.name.toLowerCase() === wanted);
    this.profile = profile;
    this.isActive = wanted !== "";
    this.isWholeName = named.length > 0;
    this.functions = new Set(this.isWholeName ? named : similar);
    /** @type {Set<Frame>} */
    this.matches = new Set();
    /** @type {Set<Frame>} the matches and all their callers */
    this.holders = new Set();
    for (const frame of this.isActive ? frames : []) {
      if (!frame.fn || !this.functions.has(frame.fn) || !(weightOf(frame, side) > 0)) continue;
      this.matches.add(frame);
      /** @type {Frame | null} */
      let holder = frame;
      for (; holder && !this.holders.has(holder); holder = holder.parent) this.holders.add(holder);
    }
  }

  /** @param {Frame} frame */
  holdsMatch(frame) {
    return this.holders.has(frame);
  }

  /**
   * Whether it leads to the one function that was named.
   * @param {Frame} frame
   */
  singlesOut(frame) {
    return this.isWholeName && this.holdsMatch(frame);
  }

  /**
   * Whether its box is marked. That of several narrow frames is if any match lies within them.
   * @param {Frame} frame
   */
  marks(frame) {
    if (frame.fn || !frame.parent) return this.matches.has(frame);
    return frame.children.some((child) => this.holdsMatch(child));
  }

  /**
   * The cost of the matches within a frame, counting none twice.
   * @param {Frame} frame
   * @returns {{base: number, next: number}}
   */
  costWithin(frame) {
    if (this.matches.has(frame)) return frame;
    const sum = { base: 0, next: 0 };
    for (const child of frame.children.filter((other) => this.holdsMatch(other))) {
      const { base, next } = this.costWithin(child);
      sum.base += base;
      sum.next += next;
    }
    return sum;
  }

  /**
   * What was found within the frame that is zoomed to.
   * @param {Frame} focus
   * @param {string} unit
   * @param {boolean} isOnCpu
   */
  summary(focus, unit, isOnCpu) {
    const found = [...this.matches].filter((frame) => isWithin(frame, focus));
    if (found.length === 0)
      return this.matches.size > 0 ? "The matches lie outside this zoom." : "No frame matches.";
    const names = new Set(found.map((frame) => frame.name));
    const subject = names.size === 1 ? found[0].name : counted(names.size, "function");
    const opening = `${subject}, in ${counted(found.length, "frame")}`;
    // The table's total also has the frames that were merged to keep the page small.
    const total = isOnCpu && !focus.parent && this.functions.size === 1 && found[0].fn?.costs.total;
    const { singleRun } = this.profile;
    if (!total) return `${opening}: ${levelsOf(this.costWithin(focus), unit, singleRun)}`;
    const levels = singleRun ? "" : `${typeset(total.levels)} ${this.profile.unit}, `;
    return `${opening}: ${levels}${typeset(total.change)}`;
  }
}

/**
 * @param {Frame | null} frame
 * @param {Frame} caller
 */
function isWithin(frame, caller) {
  while (frame && frame !== caller) frame = frame.parent;
  return frame === caller;
}
