// What the editor holds: a lone pattern, the user's pack, or another pack as the address has it.

import { isOwn, newSearch, state, text, type } from "./address.js";
import { $, button, el, fillIfChanged } from "./dom.js";
import * as editor from "./editor.js";
import { EXAMPLES } from "./examples.js";
import { project } from "./project.js";
import * as rules from "./rules.js";
import { remember } from "./undo.js";

const OWN = Symbol("the user's pack");
const own = project.pack.name;
// So that a visit to another source loses no text.
const lastTexts = new Map([["", EXAMPLES[0][1]]]);

// Every view but Search is about the user's pack.
const showsOwn = () => state.tab !== "search" || isOwn();

// `found` is the last search's outcome: its `text`, and its `error` or its `rules`.
export function show(found) {
  if (state.pack !== own) lastTexts.set(state.pack, state.text);
  const names = state.tab === "search" ? ["", own, ...Object.keys(project.others)] : [own];
  const isCurrent = (pack) => (pack === own ? showsOwn() : !showsOwn() && pack === state.pack);
  const open = (pack) => state.tab === "search" && newSearch({ pack, text: lastTexts.get(pack) ?? null });
  if ($("sources").children.length !== names.length) $("sources").replaceChildren(...names.map((pack) => button(pack || "Pattern", () => open(pack))));
  names.forEach((pack, place) => ($("sources").children[place].ariaCurrent = isCurrent(pack)));
  remember(OWN, rules.text());
  editor.showText(showsOwn() ? OWN : state.pack, showsOwn() ? rules.text() : text());
  const outcome = state.tab === "search" ? found : rules.checked;
  const error = outcome.text === $("text").value && !outcome.error?.isAway && outcome.error;
  editor.showErrors(error, showsOwn() ? [own, project.pack.path] : [state.pack]);
  const isCopy = !showsOwn() && state.pack && state.text !== null;
  $("copy").hidden = !isCopy;
  fillIfChanged($("copy"), isCopy && [
    el("span", {}, `This text is from the address. It is not ${state.pack === own ? "your" : "the"} pack ${state.pack}, and is never saved.`),
    button(`Open ${state.pack}`, () => newSearch({ pack: state.pack }))]);
}

export function start(found) {
  editor.start((edited, goesOn) => {
    if (showsOwn()) rules.edit(edited);
    if (state.tab === "search") type({ text: isOwn() ? null : edited, value: null, page: 0 }, goesOn || isOwn());
    else type({}, true);
  }, () => (showsOwn() ? rules.checked : found()).rules ?? []);
}
