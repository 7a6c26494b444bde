// The Review view: every label, to filter and to change.

import { bind, go, state } from "./address.js";
import { $, baseName, counted, el, fill, notice, pager, problem } from "./dom.js";
import { versions } from "./project.js";
import { excerpt, labelsChangedOutside, list } from "./rows.js";
import * as rules from "./rules.js";
import { follower } from "./server.js";

const labels = list($("labels"));
const choice = () => ({ label: state.only, words: state.words, order: state.order, page: state.listed });
let visits = 0;

function opinion({ score, accepted }) {
  if (accepted === null) return "no candidate here";
  return score === null ? `the verdict ${accepted ? "accepts" : "rejects"} it` : `score ${score.toFixed(2)}`;
}

const reviewing = follower({
  busy: $("review"),
  inputs: () => [choice(), rules.text(), versions(), labelsChangedOutside(), visits],
  toil: rules.text,
  async work(call) {
    const page = await call("review", { text: rules.text(), choice: choice() });
    const basis = page.held_out ? "Each score is from a model that had not seen that label, unless the label is newer than the fit."
      : "A model trusts the labels that it was fitted on. Fit here first, to get doubts from cross-validation.";
    fill($("listed"), counted(page.total, "label"));
    fill($("review-notes"), page.total ? state.order === "doubt" && notice(basis) : notice("No label fits."));
    labels.show(page.rows.map((row) => ({
      spot: row.spot,
      sentence: excerpt(row.words, row.spot[2], row.spot[3], opinion(row), el("span.fired", {}, baseName(row.origin), ` ${row.fired?.slice(0, 3).join(" ") ?? ""}`)),
    })));
    fill($("review-pages"), pager(page, (listed) => go({ listed }, document.querySelector("main").focus())));
  },
  failed(error) {
    for (const id of ["listed", "review-pages"]) fill($(id));
    fill($("review-notes"), problem(error));
    labels.show([]);
  },
});

export function refresh(isArrival) {
  visits += isArrival;
  for (const id of ["only", "words", "order"]) if ($(id).value !== state[id]) $(id).value = state[id];
  reviewing.renew();
  labels.renew();
}

for (const id of ["only", "order"]) $(id).onchange = () => go({ [id]: $(id).value, listed: 0 });
bind($("words"), "words", { listed: 0 });
