// Making elements, and calling the server.

export const $ = (id) => document.getElementById(id);

// Children that are strings become text, so nothing from a corpus is ever parsed as markup here.
export function el(name, attributes = {}, ...children) {
  const [tag, ...classes] = name.replace("svg:", "").split(".");
  const element = name.startsWith("svg:")
    ? document.createElementNS("http://www.w3.org/2000/svg", tag)
    : document.createElement(tag);
  element.classList.add(...classes);
  for (const [key, value] of Object.entries(attributes)) {
    if (key.startsWith("on")) element[key] = value;
    else if (key === "style") Object.assign(element.style, value);
    else element.setAttribute(key, value);
  }
  element.append(...children.flat().filter(Boolean));
  return element;
}

// For the concordance and the drawings, which the server has escaped.
export function rendered(html) {
  const template = document.createElement("template");
  template.innerHTML = html;
  return template.content;
}

// The token leaves the address at once, so that no copied link or screenshot has it. Storage is
// shared by this port's tabs, so a page left open over a restart learns the new token from another.
const token = new URLSearchParams(location.search).get("token");
if (token) {
  localStorage.setItem("token", token);
  history.replaceState(null, "", location.pathname + location.hash);
}

export async function call(action, fields = {}) {
  const headers = { "Content-Type": "application/json", Authorization: `token ${localStorage.getItem("token")}` };
  const request = { method: "POST", headers };
  const response = await fetch(`/api/${action}`, { ...request, body: JSON.stringify(fields) }).catch(() => {
    throw new Error("The workbench is not running. Start it again, and open the address that it prints.");
  });
  if (response.ok) return response.json();
  if (response.status === 403) {
    throw new Error("The workbench was restarted. Open its new address in another tab; this one will then work again.");
  }
  if (response.status !== 422) throw new Error(`The workbench failed (${response.status}); see its terminal.`);
  const { error, ...place } = await response.json();
  throw Object.assign(new Error(error), place);
}

const PATIENCE = 1200;

// Runs one job at a time, always the newest. A job that is slow and out of date is stopped.
export function newestOnly(job) {
  let running = false, stale = false, started = 0, timer;
  return async () => {
    stale = true;
    if (running) {
      clearTimeout(timer);
      timer = setTimeout(() => call("stop"), started + PATIENCE - performance.now());
      return;
    }
    running = true;
    document.body.classList.add("busy");
    try {
      while (stale) {
        [stale, started] = [false, performance.now()];
        await job(() => !stale);
        clearTimeout(timer);
      }
    } finally {
      running = false;
      document.body.classList.remove("busy");
    }
  };
}

export const number = (value) => value.toLocaleString("en");
export const counted = (n, noun, plural = `${noun}s`) => `${number(n)} ${n === 1 ? noun : plural}`;
export const percent = (share) => (100 * share).toFixed(1);
export const notice = (text) => el("p.notice", {}, text);
export const baseName = (path) => path.split(/[\\/]/).pop();
