// Requests to sigdet. Each gives its answer, or throws an error that a person can read.

async function request(path, options) {
  const response = await fetch(path, options).catch(() => {
    throw new Error("sigdet review has stopped, so nothing more is saved. Run it again to go on.");
  });
  if (!response.ok) throw new Error(await response.text());
  return response;
}

export function get(path, query = {}) {
  return request(`${path}?${new URLSearchParams(query)}`);
}

export async function getJson(path, query) {
  return (await get(path, query)).json();
}

export function post(path, body = {}) {
  const headers = { "Content-Type": "application/json" };
  return request(path, { method: "POST", headers, body: JSON.stringify(body) });
}

/** Gives the mark or verdict that was changed, if any. */
export async function edit(change) {
  return (await post("edit", change)).json();
}

/** Wraps a task so that calls made while it runs become one more run. */
export function coalesced(task) {
  let running = null;
  let isStale = false;
  async function run() {
    try {
      while (isStale) {
        isStale = false;
        await task();
      }
    } finally {
      running = null;
    }
  }
  return () => {
    isStale = true;
    return (running ??= run());
  };
}
