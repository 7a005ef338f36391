// Requests to the server. Addresses are relative, so the page also works under a proxy's prefix.

/** Gives the answer, or throws an error whose message is for the reader. `body` is an object or a form. */
async function ask(route, body, signal) {
  const options = { signal };
  if (body instanceof FormData) {
    body.set("api_key", byId("key").value);
    Object.assign(options, { method: "POST", body });
  } else if (body) {
    const json = JSON.stringify({ ...body, api_key: byId("key").value });
    Object.assign(options, { method: "POST", body: json, headers: { "Content-Type": "application/json" } });
  }
  const response = await fetch(route, options).catch(() => undefined);
  const answer = await response?.json().catch(() => undefined);
  if (response?.ok && answer) return answer;
  throw new Error(answer?.error ?? "The server does not answer. Check that it is running.");
}

const PAUSE = 120; // milliseconds without a key, after which the reader is answered

/** Work of which only the newest matters. Starting some ends what went before, so no answer comes late. */
class Newest {
  /** `work` gets a function like `ask`, which never returns once newer work has started. */
  start(work, pause = PAUSE) {
    this.stop();
    const { signal } = (this.controller = new AbortController());
    const unlessStopped = (settle) => (result) => signal.aborted || settle(result);
    const askOwn = (route, body) => new Promise((resolve, reject) => {
      ask(route, body, signal).then(unlessStopped(resolve), unlessStopped(reject));
    });
    this.timer = setTimeout(async () => {
      document.body.classList.add("stale");
      await work(askOwn);
      document.body.classList.remove("stale");
    }, pause);
  }

  stop() {
    clearTimeout(this.timer);
    this.controller?.abort();
    document.body.classList.remove("stale");
  }
}

function listWarnings(list, warnings = []) {
  list.replaceChildren();
  for (const textContent of new Set(warnings.map(({ message }) => message))) add(list, "li", { textContent });
}
