// Keeps a page current while work goes on behind it. A `data-follows` part is replaced whenever
// that value changes, or at every turn if it is empty. Photos are never moved under the reader:
// where there are more of them, the page offers to show them.

import { watchEnds } from "./gallery.js";
import { fetchPage, swap } from "./server.js";

const BUSY_PAUSE_MS = 1000;
const IDLE_PAUSE_MS = 5000;

const address = location.href;
const activity = () => document.getElementById("activity");
const isRunning = () => document.querySelector('[data-running="1"]');

/** Whether replacing this part would take something away from under the reader. */
function inUse(part) {
  const holding = part.querySelector(".selecting, .tile:hover, .tile :focus, input:focus");
  const browsing = part.querySelector(".gallery") && scrollY > innerHeight / 2;
  return holding || browsing || document.getElementById("lightbox").open;
}

function update(part, page) {
  const [before, now] = [part, page.getElementById(part.id)].map((each) => each?.dataset.follows);
  if (before && before === now) return;
  if (before && part.querySelector(".gallery") && (inUse(part) || edited)) {
    if (parseInt(now) > parseInt(before)) document.getElementById("more").hidden = false;
  } else if (!inUse(part)) swap(part, page);
}

// After an edit the reader is working through these very photos, and their marks must stay.
let edited = false;
document.addEventListener("edited", () => (edited = true));
document.getElementById("more")?.addEventListener("click", () => location.reload());

async function turn() {
  const { runs } = activity().dataset;
  const parts = [...document.querySelectorAll("[data-follows]")];
  let page = await fetchPage("/progress");
  const news = page.getElementById("activity").dataset.runs !== runs;
  if (parts.length && (news || isRunning())) {
    page = await fetchPage(address);
    for (const part of parts) update(part, page);
    watchEnds();
  }
  swap(activity(), page);
}

async function follow() {
  for (let spent = 0; ; ) {
    // The slower the answers, the longer the pause, which leaves the indexer its cores.
    const pause = Math.max(isRunning() ? BUSY_PAUSE_MS : IDLE_PAUSE_MS, 4 * spent);
    await new Promise((resolve) => setTimeout(resolve, pause));
    const began = performance.now();
    if (!document.hidden) await turn().catch(() => {}); // The server may be restarting.
    spent = performance.now() - began;
  }
}

if (activity()) follow();
