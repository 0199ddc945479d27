// While work goes on behind the page, keeps its progress current. A `data-follows` part is
// replaced whenever that value changes, or at every turn if it is empty.

import { watchEnd } from "./gallery.js";
import { fetchPage, swap } from "./server.js";

const PAUSE_MS = 1000;
const LONGEST_PAUSE_MS = 10_000;

const address = location.href;
const isRunning = () => document.querySelector('[data-running="1"]');

/** Whether replacing this part would take something away from under the reader. */
function inUse(part) {
  const holding = part.querySelector(".selecting, .tile:hover, .tile :focus, input:focus");
  const browsing = part.querySelector(".gallery") && scrollY > innerHeight / 2;
  return holding || browsing || document.getElementById("lightbox").open;
}

async function follow() {
  let pause = PAUSE_MS;
  do {
    await new Promise((resolve) => setTimeout(resolve, pause));
    if (document.hidden) continue;
    const began = performance.now();
    const parts = [...document.querySelectorAll("[data-follows]")].filter((part) => !inUse(part));
    const page = await fetchPage(parts.length ? address : "/progress").catch(() => null);
    if (!page) {
      pause = Math.min(2 * pause, LONGEST_PAUSE_MS); // The server may be busy, or restarting.
      continue;
    }
    swap(document.getElementById("activity"), page);
    for (const part of parts) {
      const changed = page.getElementById(part.id)?.dataset.follows !== part.dataset.follows;
      if ((changed || !part.dataset.follows) && !inUse(part)) swap(part, page);
    }
    watchEnd();
    pause = Math.max(PAUSE_MS, 4 * (performance.now() - began)); // Leave the indexer its cores.
  } while (isRunning());
}

if (isRunning()) follow();
