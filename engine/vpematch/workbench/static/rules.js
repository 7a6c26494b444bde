// This tab's text of the user's pack. `base` is the file's text that it was made from, or null.
// It outlasts a reload, and follows the file for as long as it has no edits of its own.

import { $, changed } from "./dom.js";
import { act, project, versions } from "./project.js";
import { call, follower } from "./server.js";

const { path, starter } = project.pack;
const KEY = `rules ${path}`;
const draft = JSON.parse(sessionStorage.getItem(KEY)) ?? { text: starter, base: null };

const onDisk = () => project.status.rules.text ?? null;
const keep = (changes) => sessionStorage.setItem(KEY, JSON.stringify(Object.assign(draft, changes)));

export const text = () => draft.text;
export const isBlank = () => onDisk() === null && draft.text === starter;
export const isUnsaved = () => !isBlank() && draft.text !== onDisk();
export const isInConflict = () => ![null, draft.base].includes(onDisk());
export const edit = (text) => keep({ text });
export const append = (lines) => changed(edit(`${draft.text.trimEnd()}\n\n${lines.trim()}\n`));
export const revert = () => changed(keep({ text: onDisk(), base: onDisk() }));

export function followFile() {
  const hasNoEdits = [draft.base ?? starter, onDisk()].includes(draft.text);
  if (isInConflict() && hasNoEdits) keep({ text: onDisk(), base: onDisk() });
}

export async function merge() {
  const [theirs, ours] = [onDisk(), draft.text];
  const { text } = await call("merge", { base: draft.base ?? starter, theirs, ours });
  if (draft.text === ours) changed(keep({ text, base: theirs }));
}

// `over` is the version of the model's file that the user has agreed to replace.
export async function save(over = "") {
  const { text, base } = draft;
  const answer = await act("save", { text, replaces: base, over }, ({ status }) => {
    keep({ base: text });
    project.status.rules = status.rules;
  });
  changed();
  return answer;
}

// Makes a lone pattern the rule that finds the pack's candidates.
export function adopt(pattern, view) {
  const others = isBlank() ? "" : draft.text.replace(/^[ \t]*candidates[ \t].*\n?/m, "");
  let name = "found";
  for (let n = 2; new RegExp(`\\b${name}\\b`).test(others); n++) name = `found_${n}`;
  const rule = [`candidates ${name}`, `rule ${name}`, view && `  view ${view}`, `  match ${pattern.trim()}`];
  changed(edit([others.trimEnd(), rule.filter(Boolean).join("\n")].filter(Boolean).join("\n\n") + "\n"));
}

// What the server makes of the text: its `rules` and the `source` of its model, or an `error`.
export let checked = { rules: [], refused: [] };

export const checking = follower({
  busy: $("model-state"),
  inputs: () => [draft.text, versions()],
  async work(call) {
    const { text } = draft;
    changed((checked = { ...(await call("check", { text })), text }));
  },
  failed: (error) => changed((checked = { rules: checked.rules, refused: [], error, text: draft.text })),
});

followFile();
