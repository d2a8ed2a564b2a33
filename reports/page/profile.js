// Unpacks the profile that writers/html/packer.c put into the page. Throughout the script, `next`
// is the figure for new, and `fn` a function, since JavaScript reserves those words.
import { counted } from "./figures.js";

/**
 * @typedef {number | null} Figure null if it is unknown
 * @typedef {[levels: string, change: string, points: string, significant: number, position: number,
 *   next: Figure, delta: Figure, low: Figure, high: Figure]} PackedCost Text to show, and unrounded
 *   numbers to sort and plot. `points` is its part of the change in tps. `position` is its place in
 *   the JSON report's list, or 0 for every total, since those have no list.
 * @typedef {[fn: number, base: number, next: number]} Call `fn` is an index into `names`; if it is
 *   negative, the call is the sum of that many small ones.
 * @typedef {[line: number, cost: number, text: string][]} SourceLines
 * @typedef {[base: number | null, next: number | null][]} Rounds
 *
 * @typedef {object} Detail What opens under a selected function.
 * @property {string[]} remarks
 * @property {Rounds | null} self
 * @property {Rounds} [charged] absent if it is the same as `self`
 * @property {Rounds} total
 * @property {Call[]} callers
 * @property {Call[]} callees
 * @property {string[]} [hunks]
 * @property {SourceLines | null} [baseSource]
 * @property {SourceLines | null} [newSource]
 * @property {boolean} [sourcePruned]
 *
 * @typedef {object} PackedTree
 * @property {string} unit
 * @property {number} quantum costs are multiples of this much of the unit
 * @property {number} pruned how many frames were merged to keep the page small
 * @property {number[]} nodes in preorder, six numbers each: the function (if negative, how many
 *   frames were merged), base, new, half-width (-1 if unknown), significant, children
 *
 * @typedef {object} PackedProfile
 * @property {string} unit
 * @property {boolean} singleRun there is no base, so each "change" is a share of the samples
 * @property {string} shareUnit the unit of a single run's `levels`; "" if it has none
 * @property {boolean} hasBudget
 * @property {string | null} cpu the server's CPU time and its change, in words
 * @property {string[]} strings what the numbers in `names` refer to
 * @property {[name: string, object: number, file: number, subsystem: number, role: number,
 *   marks: number][]} names
 * @property {[self: PackedCost | null, charged: PackedCost | null, total: PackedCost | null,
 *   detail: Detail | null][]} rows one for each of the first so many `names`
 * @property {Record<string, [count: number, levels: string]>} rest the sum of the functions that
 *   have no row, by measure
 * @property {[string, PackedCost][]} subsystems
 * @property {[string, PackedCost][]} roles
 * @property {[topDown: PackedTree, bottomUp: PackedTree] | null} onCpu
 * @property {[topDown: PackedTree, bottomUp: PackedTree] | null} offCpu
 *
 * @typedef {ReturnType<typeof unpackCost>} Cost
 * @typedef {ReturnType<typeof unpackFunction>} Fn
 * @typedef {PackedProfile & {functions: Fn[]}} Profile
 *
 * @typedef {object} Frame A node of a call tree.
 * @property {number} index
 * @property {string} name
 * @property {Fn | null} fn
 * @property {number} base
 * @property {number} next
 * @property {number} halfWidth
 * @property {boolean} significant
 * @property {Frame | null} parent
 * @property {Frame[]} children
 */

/** @param {PackedCost} packed */
export function unpackCost(packed) {
  const [levels, change, points, significant, position, next, delta, low, high] = packed;
  return {
    levels,
    change,
    points,
    significant: significant === 1,
    position,
    next: next ?? 0,
    delta: delta ?? 0,
    low: low ?? delta ?? 0,
    high: high ?? delta ?? 0,
    isKnown: delta !== null,
  };
}

/**
 * @param {PackedProfile} packed
 * @param {number} index
 */
function unpackFunction(packed, index) {
  const [name, ...numbers] = packed.names[index];
  const [object, file, subsystem, role, marks] = numbers.map((number) => packed.strings[number]);
  const [self, charged, total, detail] = packed.rows[index] ?? [null, null, null, null];
  /** @type {Record<string, Cost | null>} */
  const costs = {
    self: self && unpackCost(self),
    charged: charged && unpackCost(charged),
    total: total && unpackCost(total),
  };
  return { key: name, name, object, file, subsystem, role, marks, costs, detail };
}

/**
 * @param {string} json
 * @returns {Profile}
 */
export function unpackProfile(json) {
  /** @type {PackedProfile} */
  const packed = JSON.parse(json);
  const functions = packed.names.map((_, index) => unpackFunction(packed, index));
  // Static functions may share a name, and the URL needs a key that tells them apart.
  const taken = new Set();
  functions.forEach((fn, index) => {
    if (taken.has(fn.key)) fn.key = `${fn.name}~${index}`;
    taken.add(fn.key);
  });
  return { ...packed, functions };
}

/**
 * @param {PackedTree} tree
 * @param {Fn[]} functions
 * @returns {Frame[]} in preorder, so the root is first
 */
export function unpackTree({ nodes, quantum }, functions) {
  /** @type {Frame[]} */
  const frames = [];
  /** @param {Frame | null} parent */
  function read(parent) {
    const index = frames.length;
    const [id, base, next, halfWidth, significant, children] = nodes.slice(
      index * 6,
      index * 6 + 6,
    );
    const fn = parent && id >= 0 ? functions[id] : null;
    /** @type {Frame} */
    const frame = {
      index,
      name: fn?.name ?? (parent ? counted(-id, "smaller frame") : "all"),
      fn,
      base: Math.max(base, 0) * quantum,
      next: Math.max(next, 0) * quantum,
      halfWidth: halfWidth < 0 ? NaN : halfWidth * quantum,
      significant: significant === 1,
      parent,
      children: [],
    };
    frames.push(frame);
    for (let i = 0; i < children; i++) frame.children.push(read(frame));
    frame.children.sort(
      (a, b) => Number(!a.fn) - Number(!b.fn) || b.base + b.next - a.base - a.next,
    );
    return frame;
  }
  read(null);
  return frames;
}
