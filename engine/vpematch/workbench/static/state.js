// What the page shows. It is kept in the address, so that a link or a reload brings it back.

const DEFAULTS = { tab: "search", pack: "", show: "", view: "", by: "", value: null, page: 0 };

export const state = { ...DEFAULTS };
export const project = { packs: [], gold: null };
// The editor's text for each pack, and under "" for the lone pattern.
export const texts = new Map();

export const ownPack = () => project.packs[0];
export const ownText = () => texts.get(ownPack().name);
export const savedText = (name) => project.packs.find((pack) => pack.name === name)?.text ?? "";

export function ask() {
  const { pack, show, view, by, value } = state;
  return { text: texts.get(pack), pack, show, view, by, value };
}

export function readAddress() {
  const given = new URLSearchParams(location.hash.slice(1));
  for (const [key, value] of Object.entries(DEFAULTS)) state[key] = given.get(key) ?? value;
  state.page = Number(state.page) || 0;
  if (!["label", "fit"].includes(state.tab)) state.tab = "search";
  if (!texts.has(state.pack) || state.tab !== "search") state.pack = ownPack().name;
  if (given.has("text")) texts.set(state.pack, given.get("text"));
}

export function writeAddress() {
  const given = new URLSearchParams(Object.entries(state).filter(([key, value]) => value !== DEFAULTS[key]));
  if (texts.get(state.pack) !== savedText(state.pack)) given.set("text", texts.get(state.pack));
  history.replaceState(null, "", `#${given}`);
}

export function change(changes) {
  Object.assign(state, changes);
  writeAddress();
  document.dispatchEvent(new Event("changed"));
}
