// Keeps a run's progress current, and opens the results when it ends.

import { fetchPage, swap } from "../js/server.js";
import { complain } from "../js/toast.js";

const PAUSE_MS = 500;

const job = () => document.getElementById("job");

async function follow() {
  while (job().dataset.running === "1") {
    await new Promise((resolve) => setTimeout(resolve, PAUSE_MS));
    const page = await fetchPage("/evaluation/job");
    // Replacing a button while it is held down would lose the click.
    if (!job().querySelector("button:active")) swap(job(), page);
  }
  const results = document.getElementById("finished");
  if (results) location.replace(results.href);
}

follow().catch(complain);
