// Calling the server.

// The token leaves the address at once, so that no copied link or screenshot has it. Storage is
// shared by this port's tabs, so a page left open over a restart learns the new token from another.
const token = new URLSearchParams(location.search).get("token");
if (token) {
  localStorage.setItem("token", token);
  history.replaceState(null, "", location.pathname + location.hash);
}

const away = (message) => Object.assign(new Error(message), { isAway: true });

export async function call(action, fields = {}, ticket = "") {
  const headers = { "Content-Type": "application/json", Authorization: `token ${localStorage.getItem("token")}`, "X-Ticket": ticket };
  const response = await fetch(`/api/${action}`, { method: "POST", headers, body: JSON.stringify(fields) }).catch(() => {
    throw away("The workbench is not running. Start it again, and open the address that it prints.");
  });
  if (response.ok) return response.json();
  if (response.status === 403) {
    throw away("The workbench was restarted. Open its new address in another tab; this one will then work again.");
  }
  if (response.status !== 422) throw new Error(`The workbench failed (${response.status}); see its terminal.`);
  const { error, diagnostics } = await response.json();
  throw Object.assign(new Error(error), { diagnostics });
}

const PATIENCE = 1200;

// Keeps a part of the page in step with `inputs()`. `renew` runs `work` if they have changed, one run
// at a time. `work` is given a `call` that gives up on an answer that is out of date by the time that
// it comes. A slow run is stopped, unless the next has the same `toil()` to do and would only begin it
// again. The element `busy` is marked as such until the newest run ends.
export function follower({ inputs, toil = inputs, work, failed, busy }) {
  let wanted, done, ticket, running = null, started = 0, timer;
  const stop = () => call("stop", { ticket }).catch(() => {});

  async function run() {
    while (done !== wanted) {
      const mine = (done = wanted);
      [ticket, started] = [crypto.randomUUID(), performance.now()];
      const newest = async (action, fields) => {
        const answer = await call(action, fields, ticket);
        if (mine !== wanted) throw new Error("out of date");
        return answer;
      };
      await work(newest).catch((error) => mine === wanted && failed(error));
      clearTimeout(timer);
    }
    running = null;
    busy?.setAttribute("aria-busy", false);
  }

  function renew(evenIfSame = false) {
    const key = JSON.stringify(inputs());
    if (key === wanted?.key && !evenIfSame) return running;
    wanted = { key, toil: JSON.stringify(toil()) };
    busy?.setAttribute("aria-busy", true);
    clearTimeout(timer);
    // A run that was due but had not begun takes the newest inputs, and must be left to finish.
    if (running && wanted.toil !== done?.toil) timer = setTimeout(() => done !== wanted && stop(), started + PATIENCE - performance.now());
    return (running ??= Promise.resolve().then(run));
  }
  return { renew, stop };
}
