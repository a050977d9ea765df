// Calls the server that these files came from, under whatever path prefix it has.

const ROOT = new URL("..", import.meta.url);
const PATIENCE = 30_000; // ms

/** A failed call. Its `status` is 0 if no answer came. */
export class Refusal extends Error {
  constructor(status, { code = "unreachable", message = "The server did not answer.", field = null } = {}) {
    super(message);
    Object.assign(this, { status, code, field });
  }
}

/** The whole address of one of the server's paths, such as an item's `thumbnail`. */
export function address(path) {
  return new URL(`.${path}`, ROOT).href;
}

/** The JSON answer, a Blob if it is of another type, or null for a 204. With a `body`, the method is POST. */
export async function call(path, { body, method = body ? "POST" : "GET", key } = {}) {
  let answer, content;
  try {
    // With no Content-Type, a call from another origin needs no preflight.
    answer = await fetch(address(path), {
      method,
      body: body && JSON.stringify(body),
      headers: key ? { Authorization: `Bearer ${key}` } : {},
      signal: AbortSignal.timeout(PATIENCE),
    });
    if (answer.status === 204) return null;
    content = await (answer.headers.get("Content-Type")?.includes("json") ? answer.json() : answer.blob());
  } catch {
    throw new Refusal(0);
  }
  if (!answer.ok) throw new Refusal(answer.status, content.error);
  return content;
}

/** `await latest(call(…))` goes on only if `latest` has not been given another promise meanwhile. */
export function newest() {
  let last;
  return (promise) => {
    last = promise;
    return new Promise((resolve, reject) => {
      const ifLast = (settle) => (outcome) => promise === last && settle(outcome);
      promise.then(ifLast(resolve), ifLast(reject));
    });
  };
}
