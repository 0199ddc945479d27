// Talking to the server. All markup comes from its templates; no module builds any from text.

async function request(address, options) {
  try {
    return await fetch(address, options);
  } catch (error) {
    throw new Error("tagfill is not answering. Is it still running?", { cause: error });
  }
}

/** Call a JSON twin, by POST if `fields` are given. Throws the server's own message. */
export async function call(address, fields) {
  const body = fields && new URLSearchParams(fields);
  const response = await request(address, { method: fields ? "POST" : "GET", body });
  const answer = await response.json();
  if (!response.ok) throw Object.assign(new Error(answer.error), { status: response.status });
  return answer;
}

export async function fetchPage(address) {
  const response = await request(address);
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  if (!response.ok) throw new Error(page.querySelector("main p")?.textContent);
  return page;
}

/** Replace an element with its namesake in `page`, keeping the focus and any typed text. */
export function swap(element, page) {
  const fresh = page.getElementById(element.id);
  for (const { id } of element.querySelectorAll("details[id][open]")) {
    page.getElementById(id)?.setAttribute("open", "");
  }
  if (!fresh || fresh.isEqualNode(element)) return;
  const focused = element.contains(document.activeElement) && document.activeElement;
  for (const { id, value } of element.querySelectorAll("[id][type=text]")) {
    const box = page.getElementById(id);
    if (box) box.value = value;
  }
  element.replaceWith(fresh);
  if (focused) (document.getElementById(focused.id) ?? fresh).focus({ preventScroll: true });
}

const latest = new Map();

/** Fetch again every part of the page that names its `data-source`. */
export function refresh() {
  const parts = [...document.querySelectorAll("[data-source]")];
  const sources = new Set(parts.map((part) => part.dataset.source));
  const pages = new Map([...sources].map((source) => [source, fetchPage(source)]));
  return Promise.all(
    parts.map(async ({ id, dataset: { source } }) => {
      const asked = pages.get(source);
      latest.set(id, asked);
      const page = await asked;
      const part = document.getElementById(id);
      if (latest.get(id) === asked && part?.dataset.source === source) swap(part, page);
    }),
  );
}
