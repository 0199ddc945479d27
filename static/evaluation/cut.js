// Shows what the cut under the slider would give, in figures and on the charts.

import { highlight } from "./charts.js";

const form = document.getElementById("slider");
const slider = form.elements.cut;
const cuts = JSON.parse(form.dataset.cuts);

const percent = (share) => (share === null ? "–" : `${Math.round(100 * share)}%`);

function show() {
  const row = cuts.find(({ cut }) => Math.abs(cut - slider.valueAsNumber) < 1e-6);
  for (const output of form.querySelectorAll("output")) {
    const key = output.dataset.shows;
    output.value = key === "tags_per_photo" ? row[key].toFixed(1) : percent(row[key]);
  }
  slider.ariaValueText = percent(row.cut);
  highlight(`Cut ${percent(row.cut)}`);
}

slider.addEventListener("input", show);
addEventListener("pageshow", show); // By now the browser has restored the slider's position.
