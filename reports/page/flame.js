// The differential flame graph (after Brendan Gregg), drawn downwards. Its frames are buttons and
// not a canvas, so that it can be printed and used from the keyboard.
import { functionLink } from "./detail.js";
import { button, choice, element, redraw, searchBox } from "./dom.js";
import { counted, emphasisOf, typeset } from "./figures.js";
import { describe, layOut, neighbour } from "./frames.js";
import { unpackTree } from "./profile.js";
import { FrameSearch } from "./search.js";

/** @import { Box } from "./frames.js" */
/** @import { Frame, PackedTree, Profile } from "./profile.js" */
/** @import { ViewState } from "./state.js" */

const ROW_PIXELS = 18;
const NARROWEST_PIXELS = 1.5;
const NARROWEST_LABEL_PIXELS = 24;

const SIDES = { "": "Both", base: "Base", new: "New" };
const DIRECTIONS = { "": "Top down", yes: "Inverted" };

export class FlameGraph {
  /**
   * @param {HTMLElement} container
   * @param {Profile} profile
   * @param {ViewState} state
   */
  constructor(container, profile, state) {
    this.profile = profile;
    this.state = state;
    /** @type {Map<PackedTree, Frame[]>} */
    this.unpacked = new Map();
    /** @type {Box[]} */
    this.boxes = [];
    this.unit = "";
    this.drawnWidth = 0;
    this.found = new FrameSearch("", profile, [], "");
    this.search = searchBox("Search frames", (mark) => state.set("flame", { mark }, "mark"));
    this.choices = element("span", { class: "choices" });
    this.matches = element("p", { class: "matches", role: "status" });
    this.status = element("p", { class: "status" });
    this.graph = element("div", { class: "graph", role: "group", "aria-label": "Flame graph" });
    this.caption = element("div");
    const controls = element("div", { class: "controls" }, this.search, this.choices);
    redraw(container, controls, this.matches, this.status, this.graph, this.caption);
    this.listen();
    state.watch(["mark", "side", "invert", "time", "zoom"], () => this.draw());
  }

  get times() {
    const { onCpu, offCpu } = this.profile;
    return { ...(onCpu && { "": "On CPU" }), ...(offCpu && { off: "Off CPU" }) };
  }

  get isOnCpu() {
    return this.state.oneOf("time", this.times) !== "off";
  }

  /** @param {Record<string, string>} changes */
  change(changes) {
    this.state.set("flame", changes);
  }

  /** @param {Event} event */
  boxOf({ target }) {
    return target instanceof HTMLElement ? this.boxes[Number(target.dataset.box)] : undefined;
  }

  listen() {
    for (const type of ["pointerover", "focusin"]) {
      this.graph.addEventListener(type, (event) => {
        const box = this.boxOf(event);
        if (box) this.showStatus(box.frame);
      });
    }
    this.graph.addEventListener("pointerleave", () => {
      const focus = this.boxes.find((box) => !box.above);
      if (focus) this.showStatus(focus.frame);
    });
    this.graph.addEventListener("click", (event) => {
      const box = this.boxOf(event);
      if (box) this.change({ zoom: String(box.frame.index || "") });
    });
    this.graph.addEventListener("keydown", (event) => this.press(event));
    addEventListener("resize", () => {
      if (this.graph.clientWidth !== this.drawnWidth) this.draw();
    });
  }

  /** @param {KeyboardEvent} event */
  press(event) {
    const box = this.boxOf(event);
    if (event.key === "Escape") this.change({ zoom: "" });
    if (!box || !event.key.startsWith("Arrow") || event.altKey) return;
    event.preventDefault();
    const next =
      this.graph.children[this.boxes.indexOf(neighbour(this.boxes, box, event.key) ?? box)];
    if (next instanceof HTMLElement) next.focus();
  }

  /** @param {Frame} frame */
  showStatus(frame) {
    const name = frame.fn ? functionLink(this.state, frame.fn, "total") : frame.name;
    redraw(this.status, element("b", {}, name), " ", this.describe(frame));
  }

  /** @param {Frame} frame */
  describe(frame) {
    if (this.isServerCpu(frame)) return `the server's CPU time, ${typeset(this.profile.cpu ?? "")}`;
    return describe(frame, this.unit, this.profile.singleRun);
  }

  /**
   * The root has the figure that the rest of the page gives, and is no test among the frames.
   * @param {Frame} frame
   */
  isServerCpu(frame) {
    return !frame.parent && this.isOnCpu && this.profile.cpu !== null;
  }

  /**
   * @param {Box} box
   * @param {number} position
   * @param {Frame} focus
   */
  frameButton({ frame, depth, left, width, above }, position, focus) {
    const delta = frame.next - frame.base;
    const labelled = width * this.drawnWidth >= NARROWEST_LABEL_PIXELS;
    const made = element("button", {
      class: emphasisOf(frame.significant, delta),
      tabindex: frame === focus ? "0" : "-1",
      "aria-label": `${frame.name}: ${this.describe(frame)}`,
      "data-box": String(position),
    });
    if (labelled) made.textContent = frame.name;
    made.classList.toggle("above", above);
    made.classList.toggle("root", this.isServerCpu(frame));
    made.classList.toggle("merged", frame.parent !== null && !frame.fn);
    made.classList.toggle("vanished", frame.significant && frame.next === 0);
    made.classList.toggle("match", !above && this.found.marks(frame));
    const strength = Math.sqrt(Math.abs(delta) / Math.max(frame.base, frame.next));
    if (frame.significant) made.style.setProperty("--strength", `${10 + 90 * strength}%`);
    made.style.left = `${100 * left}%`;
    made.style.width = `${100 * width}%`;
    made.style.top = `${depth * ROW_PIXELS}px`;
    return made;
  }

  /** @param {boolean} zoomed */
  drawChoices(zoomed) {
    const { state, times } = this;
    redraw(
      this.choices,
      !this.profile.singleRun &&
        choice("Side", SIDES, state.oneOf("side", SIDES), (side) => this.change({ side })),
      choice("Direction", DIRECTIONS, state.oneOf("invert", DIRECTIONS), (invert) =>
        this.change({ invert, zoom: "" }),
      ),
      "off" in times &&
        choice("Time", times, state.oneOf("time", times), (time) =>
          this.change({ time, zoom: "" }),
        ),
      zoomed && button("Reset zoom", () => this.change({ zoom: "" })),
    );
  }

  /**
   * @param {PackedTree} tree
   * @param {string} side
   */
  drawCaption(tree, side) {
    const keys = {
      worse: "costs more",
      better: "costs less",
      plain: "no finding",
      vanished: "gone in new",
    };
    const { singleRun } = this.profile;
    const legend = Object.entries(singleRun ? {} : keys).map(([kind, text]) =>
      element("span", { class: kind }, text),
    );
    redraw(
      this.caption,
      element("p", { class: "legend swatches" }, ...legend),
      element(
        "p",
        { class: "caption" },
        singleRun
          ? "Width is the share of the samples. "
          : `Width is the cost ${side ? `on ${side}` : "as the mean of base and new"}; ` +
              "a stronger colour is a larger change for the frame's size. ",
        this.isOnCpu &&
          this.profile.cpu &&
          "Frames are arithmetic means over the rounds, and the server's CPU time is a geometric " +
            "one, so they differ a little. ",
        "Click or press Enter to zoom, arrow keys to move, Escape to zoom out.",
        tree.pruned > 0 &&
          ` ${counted(tree.pruned, "small frame")} are merged to keep the page small. ` +
            "Their cost is in the hatched boxes, but they cannot be searched.",
      ),
    );
  }

  draw() {
    const { state, profile } = this;
    const trees = this.isOnCpu ? profile.onCpu : profile.offCpu;
    if (!trees) return;
    const tree = trees[state.oneOf("invert", DIRECTIONS) ? 1 : 0];
    const frames = this.unpacked.get(tree) ?? unpackTree(tree, profile.functions);
    this.unpacked.set(tree, frames);
    const focus = frames.at(Number(state.get("zoom"))) ?? frames[0];
    const side = state.oneOf("side", SIDES);

    if (this.search.value !== state.get("mark")) this.search.value = state.get("mark");
    this.unit = tree.unit;
    this.drawnWidth = this.graph.clientWidth;
    this.found = new FrameSearch(state.get("mark"), profile, frames, side);
    this.boxes = layOut(focus, side, NARROWEST_PIXELS / this.drawnWidth, this.found);
    const rows = 1 + this.boxes.reduce((deepest, box) => Math.max(deepest, box.depth), 0);
    const hadFocus = this.graph.contains(document.activeElement);
    const buttons = this.boxes.map((box, i) => this.frameButton(box, i, focus));
    this.graph.style.height = `${rows * ROW_PIXELS}px`;
    this.graph.classList.toggle("searching", this.found.isActive);
    this.graph.replaceChildren(...buttons);
    if (hadFocus) buttons.find((made) => made.tabIndex === 0)?.focus({ preventScroll: true });
    this.drawChoices(focus.parent !== null);
    this.showStatus(focus);
    this.drawCaption(tree, side);
    this.matches.textContent = this.found.isActive
      ? this.found.summary(focus, this.unit, this.isOnCpu)
      : "";
  }
}
