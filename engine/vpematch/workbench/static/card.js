// One match in full: where it is, its sentences, its rivals, any further questions, its tree and its grounds.

import { questions, recorded } from "./answers.js";
import { button, el, fill, rendered } from "./dom.js";
import { shortName } from "./project.js";
import { tree } from "./tree.js";
import { why } from "./why.js";

const NEAR = 2;
// Which of the folded parts the user has opened while labelling. That holds from one candidate to the next.
const openInLabelling = {};

function folded(opened, part, title, ...children) {
  const details = el(`details.${part}`, { open: Boolean(opened[part]) }, el("summary", {}, title), children);
  details.ontoggle = () => (opened[part] = details.open);
  return details;
}

function citation({ file, sentence, document, sentence_id }, meta) {
  const facts = Object.entries({ ...meta, document, sentence_id }).filter(([name, value]) => value && !["text", "sent_id", "newdoc_id"].includes(name));
  return el("div.citation", {}, el("small.where", { title: file }, `${shortName(file)}, sentence ${sentence}`),
    facts.map(([name, value]) => el("span.chip", { title: value }, el("span.soft", {}, `${name} `), value)));
}

function context({ fields, item }, sentences) {
  const near = Object.entries(sentences).filter(([number]) => Math.abs(number - fields.sentence) <= NEAR);
  return el("p.context", {}, near.map(([number, words]) => [
    Number(number) === fields.sentence ? rendered(item).querySelector(".sentence") : el("span.soft", {}, Object.values(words).join(" ")), " "]));
}

// `data` is from the server; a candidate's has its `spot`. `isBlind` folds away what the pack thinks,
// which would sway a label. `controls` stand below the sentences, and `saveYes` is for the answers.
export function card(data, { isBlind = false, controls = null, saveYes = null } = {}) {
  const [top, bottom] = [el("div.top"), el("div")];
  const answers = data.spot ? recorded(data) : {};
  const asking = el("div"), opened = isBlind ? openInLabelling : {};
  let place = 0;

  const which = el("span");
  const rivals = data.matches.length > 1 && el("p.rivals", {}, which, " ", button(["Next rival ", el("kbd", {}, "r")], nextRival),
    data.spot && el("span.soft", {}, " Yes takes the one on show. No rejects them all."));

  function show() {
    const match = data.matches[place], { fields } = match;
    const resolved = fields.resolved && el("p.resolved", {}, el("span.soft", {}, "Resolved: "), fields.resolved);
    const grounds = why(fields, data.descriptions), drawing = tree(match.drawings, data.view);
    fill(which, el("strong", {}, `Rival ${place + 1} of ${data.matches.length}`));
    fill(top, citation(fields, data.meta), context(match, data.sentences));
    fill(asking, data.asked?.length && folded(opened, "questions", [`If it is a yes: ${data.asked.map(({ name }) => name).join(", ")} `, el("kbd", {}, "a")],
      questions(data, fields, answers), saveYes && button("Save as a yes", saveYes, ".primary")));
    fill(bottom, isBlind ? [drawing, grounds && folded(opened, "grounds", "What the pack thinks", resolved, grounds)] : [resolved, drawing, grounds]);
  }
  function nextRival() {
    place = (place + 1) % data.matches.length;
    show();
  }
  function ask() {
    if (!asking.firstChild) return;
    asking.firstChild.open = true;
    asking.querySelector('.question :is(button:not([tabindex="-1"]), input)').focus();
  }
  show();
  return {
    data, answers, keys: { r: nextRival, a: ask },
    rival: () => data.matches[place],
    element: el(isBlind ? "div.match-card.blind" : "div.match-card", {}, top, rivals, controls, asking, bottom),
  };
}
