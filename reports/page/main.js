// Gives each profile in the page its table of functions and its flame graph.
import { functionLink } from "./detail.js";
import { FlameGraph } from "./flame.js";
import { FunctionTable } from "./functions.js";
import { unpackProfile } from "./profile.js";
import { ViewState, followAddress } from "./state.js";

/** @import { Profile } from "./profile.js" */

/**
 * Turns the names in the fixed tables into links to the table of functions.
 * @param {Profile} profile
 * @param {ViewState} state
 */
function linkNames(profile, state) {
  for (const name of document.querySelectorAll(
    `[data-profile="${state.number}"] [data-function]`,
  )) {
    const fn = profile.functions.find(
      (candidate) =>
        candidate.name === name.getAttribute("data-function") &&
        candidate.file === name.getAttribute("data-file"),
    );
    if (fn) name.replaceChildren(functionLink(state, fn, name.getAttribute("data-measure")));
  }
}

document.querySelectorAll('script[type="application/json"]').forEach((data, index) => {
  const profile = unpackProfile(data.textContent);
  const state = new ViewState(index + 1);
  const functions = document.getElementById(`functions${state.number}`);
  const flame = document.getElementById(`flame${state.number}`);
  if (functions) new FunctionTable(functions, profile, state);
  if (flame) new FlameGraph(flame, profile, state);
  linkNames(profile, state);
});
followAddress();
