// What is selected, sorted, searched and zoomed lives in the URL's fragment, such as
// #at=flame1&1.zoom=42, so that a view can be pointed to. `at` is the element to scroll to, and
// #c1-flame is short for #at=c1-flame. There is no other state, so Back undoes any change.
import { focusOn } from "./dom.js";

/** @typedef {Record<string, string>} Changes an empty value removes its key */

let parameters = new URLSearchParams();

/** @type {(() => void)[]} */
const watchers = [];

/** @type {WeakMap<Element, Changes>} */
const changesOfLinks = new WeakMap();

/** Marks the entries of the browser's history that were shown, whose scrolling it restores. */
const SHOWN = "shown";

function readFragment() {
  const fragment = location.hash.slice(1);
  parameters = new URLSearchParams(/^[^=]+$/.test(fragment) ? { at: fragment } : fragment);
  for (const watcher of watchers) watcher();
}

/** @param {Changes} changes */
function fragmentWith(changes) {
  const changed = new URLSearchParams(parameters);
  for (const [key, value] of Object.entries(changes)) {
    if (value) changed.set(key, value);
    else changed.delete(key);
  }
  return `#${[...changed.keys()].join() === "at" ? changed.get("at") : changed}`;
}

/**
 * @param {string} fragment
 * @param {boolean} replaces whether it takes the place of the history's current entry
 */
function showFragment(fragment, replaces) {
  if (replaces || fragment === location.hash) history.replaceState(SHOWN, "", fragment);
  else history.pushState(SHOWN, "", fragment);
  readFragment();
}

function goToPlace() {
  const place = document.getElementById(parameters.get("at") ?? "");
  if (!place) return;
  (place.querySelector(".selected") ?? place).scrollIntoView();
  const name = place.querySelector(".selected .name");
  focusOn(name instanceof HTMLElement ? name : place);
}

/**
 * Brings the target of the link under an event up to date, so that it keeps the rest of the view
 * whether it is followed, copied or opened in another tab.
 * @param {Event} event
 * @returns {string | null} its fragment, or null if there is no link
 */
function refreshLink({ target }) {
  const link = target instanceof Element && target.closest('a[href^="#"]');
  if (!link) return null;
  const changes = changesOfLinks.get(link) ?? { at: link.getAttribute("href")?.slice(1) ?? "" };
  const fragment = fragmentWith(changes);
  changesOfLinks.set(link, changes);
  link.setAttribute("href", fragment);
  return fragment;
}

/** @param {MouseEvent} event */
function followLink(event) {
  const fragment = refreshLink(event);
  if (!fragment || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
  event.preventDefault();
  showFragment(fragment, false);
  goToPlace();
}

/** Shows the view that the address names, now and whenever it changes. */
export function followAddress() {
  const arrive = () => {
    history.replaceState(SHOWN, "");
    readFragment();
    goToPlace();
  };
  addEventListener("popstate", ({ state }) => (state === SHOWN ? readFragment() : arrive()));
  addEventListener("click", followLink);
  for (const type of ["pointerdown", "focusin"]) addEventListener(type, refreshLink);
  arrive();
}

/** The part of the state that belongs to one comparison's views. */
export class ViewState {
  /** @param {number} number */
  constructor(number) {
    this.number = number;
  }

  /** @param {string} key */
  get(key) {
    return parameters.get(`${this.number}.${key}`) ?? "";
  }

  /**
   * The value if it is one of the options, or else the first of them.
   * @param {string} key
   * @param {Record<string, unknown>} options
   */
  oneOf(key, options) {
    return Object.hasOwn(options, this.get(key)) ? this.get(key) : Object.keys(options)[0];
  }

  /**
   * The same changes in terms of the whole page.
   * @param {string} view "functions" or "flame"
   * @param {Changes} changes
   * @returns {Changes}
   */
  qualified(view, changes) {
    const own = Object.entries(changes).map(([key, value]) => [`${this.number}.${key}`, value]);
    return { at: `${view}${this.number}`, ...Object.fromEntries(own) };
  }

  /**
   * Changes the state without scrolling. Typing a word adds one entry to the browser's history.
   * @param {string} view
   * @param {Changes} changes
   * @param {string} typed the key whose value is being typed, if any
   */
  set(view, changes, typed = "") {
    showFragment(fragmentWith(this.qualified(view, changes)), this.get(typed) !== "");
  }

  /**
   * Makes the anchor apply the changes and go to the view.
   * @param {HTMLAnchorElement} anchor
   * @param {string} view
   * @param {Changes} changes
   */
  bindLink(anchor, view, changes) {
    const qualified = this.qualified(view, changes);
    changesOfLinks.set(anchor, qualified);
    anchor.href = fragmentWith(qualified);
    return anchor;
  }

  /**
   * Calls `draw` when the fragment is first read, and then whenever one of the keys changes.
   * @param {string[]} keys
   * @param {() => void} draw
   */
  watch(keys, draw) {
    let drawn = "";
    watchers.push(() => {
      const current = JSON.stringify(keys.map((key) => this.get(key)));
      if (current !== drawn) draw();
      drawn = current;
    });
  }
}
