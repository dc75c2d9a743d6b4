// Talking to snoot's server.

const UNREACHABLE = "snoot is not answering. Is it still running?";
const BRIEF_WAIT_SECONDS = 5;

export const sleep = (seconds) => new Promise((wake) => setTimeout(wake, 1000 * seconds));

/** Fetch, waiting out a full queue. Any other failure is thrown, with its cause in words. */
export async function ask(address, options) {
  for (;;) {
    const response = await fetch(address, options).catch(() => {
      throw new Error(UNREACHABLE);
    });
    if (response.ok) return response;
    const wait = Number(response.headers.get("Retry-After") ?? Infinity);
    if (wait > BRIEF_WAIT_SECONDS) {
      const problem = await response.json().catch(() => ({ error: response.statusText }));
      throw new Error(problem.error);
    }
    await sleep(wait);
  }
}

export function post(address, fields) {
  const body = new FormData();
  for (const [name, value] of fields) body.append(name, value);
  return ask(address, { method: "POST", body });
}

export function postJson(address, data) {
  const headers = { "Content-Type": "application/json" };
  return ask(address, { method: "POST", headers, body: JSON.stringify(data) });
}

/** The markup comes from the server's templates, which escape users' text. */
export async function markup(response) {
  return new DOMParser().parseFromString(await response.text(), "text/html");
}

export async function save(response, name) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(await response.blob());
  link.download = name;
  link.click();
  await sleep(60);
  URL.revokeObjectURL(link.href);
}
