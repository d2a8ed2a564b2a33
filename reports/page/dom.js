// Building elements. Text only ever becomes text nodes, so no name can turn into markup.

/** @typedef {Node | string | null | false} Child */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string>} attributes
 * @param {Child[]} children
 */
export function element(tag, attributes = {}, ...children) {
  const made = document.createElement(tag);
  fill(made, attributes, children);
  return made;
}

/**
 * An SVG element.
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 * @param {Child[]} children
 */
export function shape(tag, attributes = {}, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  fill(made, attributes, children);
  return made;
}

/**
 * @param {Element} target
 * @param {Record<string, string | number>} attributes
 * @param {Child[]} children
 */
function fill(target, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) target.setAttribute(name, String(value));
  for (const child of children) if (child) target.append(child);
}

/**
 * @param {string} label
 * @param {() => void} act
 * @param {Record<string, string>} attributes
 */
export function button(label, act, attributes = {}) {
  const made = element("button", { type: "button", ...attributes }, label);
  made.addEventListener("click", act);
  return made;
}

/**
 * A row of buttons of which one is pressed.
 * @param {string} label
 * @param {Record<string, string>} options labels by value
 * @param {string} chosen
 * @param {(value: string) => void} choose
 */
export function choice(label, options, chosen, choose) {
  const buttons = Object.entries(options).map(([value, text]) =>
    button(text, () => choose(value), {
      "aria-pressed": String(value === chosen),
      "data-focus": `${label} ${value}`,
    }),
  );
  return element("span", { class: "choice", role: "group", "aria-label": label }, ...buttons);
}

/**
 * @param {string} label
 * @param {(text: string) => void} search
 */
export function searchBox(label, search) {
  const input = element("input", { type: "search", "aria-label": label, placeholder: label });
  input.addEventListener("input", () => search(input.value));
  return input;
}

/**
 * Gives the keyboard's focus to any element, without scrolling.
 * @param {HTMLElement} target
 */
export function focusOn(target) {
  if (!target.matches("a, button, input")) target.tabIndex = -1;
  target.focus({ preventScroll: true });
}

/**
 * @param {HTMLElement} container
 * @param {string} key
 */
function findByFocusKey(container, key) {
  const found = container.querySelector(`[data-focus="${CSS.escape(key)}"]`);
  return found instanceof HTMLElement ? found : null;
}

/**
 * Replaces the content. The keyboard's focus goes back to the element with the same `data-focus`,
 * or else to the container.
 * @param {HTMLElement} container
 * @param {Child[]} children
 */
export function redraw(container, ...children) {
  const active = container.contains(document.activeElement) ? document.activeElement : null;
  container.replaceChildren();
  fill(container, {}, children);
  if (active)
    focusOn(findByFocusKey(container, active.getAttribute("data-focus") ?? "") ?? container);
}

/**
 * Keeps an element at its height on the screen, whatever `change` adds or removes above it.
 * @param {HTMLElement} container
 * @param {string} key the element's `data-focus`
 * @param {() => void} change
 */
export function holdInPlace(container, key, change) {
  const top = () => findByFocusKey(container, key)?.getBoundingClientRect().top ?? NaN;
  const before = top();
  change();
  scrollBy(0, top() - before || 0);
}
