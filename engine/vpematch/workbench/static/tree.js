// A match's drawings, in which nodes and arcs can be chosen to draft a pattern.

import { newSearch } from "./address.js";
import { button, el, fill, rendered } from "./dom.js";
import { draftArcs, draftPhrases } from "./draft.js";
import { roving } from "./keys.js";

const hasPhrases = (svg) => Boolean(svg.querySelector('[data-node="0"]'));
const kindOf = (svg) => (!svg.querySelector(".arc") ? "Phrases" : hasPhrases(svg) ? "Both" : "Arcs");
let preferred = null;

// `view` is the view of the trees that they were drawn in.
export function tree(drawings, view) {
  const svgs = drawings.map((drawing) => rendered(drawing).firstElementChild);
  const frame = el("div.scroll.drawing"), bar = el("span.draft");
  const zoom = button("", () => fitToFrame(!frame.classList.contains("fitted")));
  const switches = svgs.map((svg) => button(kindOf(svg), () => show(svg, (preferred = kindOf(svg)))));
  const redraft = svgs.map((svg) => drafting(svg, bar, view));

  function fitToFrame(fitted) {
    frame.classList.toggle("fitted", fitted);
    zoom.textContent = fitted ? "Full size" : "Whole tree";
    const mark = frame.querySelector(".match")?.getBoundingClientRect();
    if (mark) frame.scrollLeft += mark.x - frame.getBoundingClientRect().x - frame.clientWidth * 0.6;
  }
  function show(svg) {
    fill(frame, svg);
    svgs.forEach((own, place) => (switches[place].ariaPressed = own === svg));
    redraft[svgs.indexOf(svg)]();
    requestAnimationFrame(() => {
      const scale = frame.clientWidth / svg.width.baseVal.value;
      zoom.hidden = scale >= 1;
      fitToFrame(scale > 0.75);
    });
  }
  show(svgs.find((svg) => kindOf(svg) === preferred) ?? svgs[0]);
  return el("div.figure", {}, frame, el("div.foot", {}, bar, el("span.group", {}, svgs.length > 1 && switches, zoom)));
}

const isChosen = (item) => item?.ariaPressed === "true";

// It gives the function that fills `bar` with the draft.
function drafting(svg, bar, view) {
  const groups = [...svg.querySelectorAll(".node")], arcs = [...svg.querySelectorAll(".arc")];
  const nodes = [];
  for (const group of groups) nodes[group.dataset.node] = { group, label: group.dataset.label, parent: Number(group.dataset.parent) };

  function pattern() {
    if (hasPhrases(svg) && !arcs.some(isChosen)) return draftPhrases(nodes, groups.filter(isChosen).map(({ dataset }) => Number(dataset.node)));
    const words = nodes.filter(({ group }) => "word" in group.dataset).map(({ group, label, parent }) => (
      { form: label, tag: nodes[parent].label, formIsChosen: isChosen(group), tagIsChosen: isChosen(nodes[parent].group) }));
    return draftArcs(words, arcs.map((arc) => (
      { head: Number(arc.dataset.head), dependent: Number(arc.dataset.dependent), label: arc.dataset.label, isChosen: isChosen(arc) })));
  }
  function redraft() {
    if (![...groups, ...arcs].some(isChosen)) return fill(bar, groups.length && el("span.soft", {}, `Click nodes${arcs.length ? " and arcs" : ""} to draft a pattern.`));
    const text = pattern();
    fill(bar, el("code", {}, text), button("Search for this", () => newSearch({ text, view }), ".primary"));
  }

  for (const item of [...groups, ...arcs]) {
    const toggle = () => redraft((item.ariaPressed = !isChosen(item)));
    Object.assign(item, { role: "button", ariaPressed: false, onclick: toggle });
    item.addEventListener("keydown", (event) => [" ", "Enter"].includes(event.key) && toggle(event.preventDefault()));
  }
  // A line is too thin to hit, so an unseen broad one lies along it.
  for (const arc of arcs) arc.prepend(el("svg:path.reach", { d: arc.firstChild.getAttribute("d") }));
  const relative = ({ dataset }, key) => ({
    ArrowUp: nodes[dataset.parent]?.group,
    ArrowDown: groups.find((other) => other.dataset.parent === dataset.node),
  })[key];
  roving(groups, svg.querySelector(".match") ?? groups[0], relative);
  roving(arcs);
  return redraft;
}
