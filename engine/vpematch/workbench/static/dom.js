// Making elements, and wording numbers.

export const $ = (id) => document.getElementById(id);

// Children that are strings become text, so nothing from a corpus is ever parsed as markup here.
export function el(name, attributes = {}, ...children) {
  const [tag, ...classes] = name.replace("svg:", "").split(".");
  const element = name.startsWith("svg:")
    ? document.createElementNS("http://www.w3.org/2000/svg", tag)
    : document.createElement(tag);
  element.classList.add(...classes);
  for (const [key, value] of Object.entries(attributes)) {
    if (key.startsWith("on") || key === "hidden" || key === "disabled" || key === "open") element[key] = value;
    else if (key === "style") Object.assign(element.style, value);
    else element.setAttribute(key, value);
  }
  return fill(element, ...children);
}

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(Boolean));
  return element;
}

// Replacing what has not changed would take the focus away, and the pointer's target too.
export function fillIfChanged(element, ...children) {
  const fresh = fill(element.cloneNode(), ...children);
  if (!fresh.isEqualNode(element)) fill(element, [...fresh.childNodes]);
}

// For the concordance and the drawings, which the server has escaped.
export function rendered(html) {
  const template = document.createElement("template");
  template.innerHTML = html;
  return template.content;
}

// Whatever changes some state says so here, and every part of the page then brings itself up to date.
export const changed = () => document.dispatchEvent(new Event("changed"));

// The outcome of the last action, at the foot of the page.
export const say = (text) => fill($("said"), text);
export const complain = (text) => fill($("said"), el("strong.bad", {}, text));

export const number = (value) => value.toLocaleString("en");
export const counted = (n, noun, plural = `${noun}s`) => `${number(n)} ${n === 1 ? noun : plural}`;
export const percent = (share) => (100 * share).toFixed(1);
export const sentence = (text) => text[0].toUpperCase() + text.slice(1) + (/[.?]$/.test(text) ? "" : ".");
export const baseName = (path) => path.split(/[\\/]/).pop();

export const notice = (...children) => el("p.notice", {}, children);
export const button = (text, onclick, kind = "") => el(`button${kind}`, { onclick }, text);
export const problem = (error) => el("p.problem", {}, error.diagnostics?.map((each) => each.brief).join("\n") || error.message);

export function table(header, rows) {
  const row = (tag, cells) => el("tr", {}, cells.map((cell) => el(tag, {}, cell)));
  return el("div.scroll", {}, el("table", {}, row("th", header), rows.map((cells) => row("td", cells))));
}

// `turn` is given the number of the page to show, from 0.
export function pager({ page, size, total }, turn) {
  const pages = Math.ceil(total / size);
  const step = (text, to) => el("button", { disabled: to < 0 || to >= pages, onclick: () => turn(to) }, text);
  return pages > 1 && el("div.pager", {},
    step("← Previous", page - 1), el("span.soft", {}, `page ${number(page + 1)} of ${number(pages)}`), step("Next →", page + 1));
}
