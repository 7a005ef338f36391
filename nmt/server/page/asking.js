// Requests to the server. Addresses are relative, so the page also works under a proxy's prefix.

const PATIENCE = 5000; // milliseconds without an answer, after which the reader is told
const AWAY = "The server does not answer. Check that it is running.";
const WAITING = "The server does not answer yet. It is busy, or it hangs. The page goes on waiting.";
const PASSING_STATUSES = [429, 502, 503, 504]; // of a full queue, and of a proxy whose server is away

/** Gives the answer as `read`, or throws an error for the reader. `body` is an object or a form. */
async function ask(route, body, signal, read = (response) => response.json()) {
  const options = { signal };
  if (body instanceof FormData) {
    body.set("api_key", byId("key").value);
    Object.assign(options, { method: "POST", body });
  } else if (body) {
    const json = JSON.stringify({ ...body, api_key: byId("key").value });
    Object.assign(options, { method: "POST", body: json, headers: { "Content-Type": "application/json" } });
  }
  const timer = setTimeout(showProblem, PATIENCE, WAITING);
  const response = await fetch(route, options).catch(() => undefined);
  const answer = await (response?.ok ? read(response) : response?.json())?.catch(() => undefined);
  clearTimeout(timer);
  if (byId("problem").textContent === WAITING) showProblem("");
  if (response?.ok && answer) return answer;
  throw failureOf(response?.ok ? undefined : response?.status, answer?.error);
}

/** Without a `status`, no whole answer came. One that `isPassing` is worth asking again. */
function failureOf(status, reason) {
  if (status === 403 && /\bkey\b/.test(reason)) {
    byId("key-field").hidden = false; // the server may have got its key after the page was opened
    byId("key-field").scrollIntoView({ block: "nearest" });
    reason = byId("key").value ? "The key is wrong." : "This server needs a key. Type it in the field Key.";
  }
  reason ??= status ? `The server answers with error ${status}.` : AWAY;
  const isPassing = !status || PASSING_STATUSES.includes(status);
  return Object.assign(new Error(reason), { status, isPassing });
}

function showProblem(text) {
  if (byId("problem").textContent !== text) byId("problem").textContent = text; // or it is read out again
}

const RETRY_PAUSE = 1500; // milliseconds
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
