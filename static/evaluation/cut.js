// Shows what the cut under the slider would give, in figures and on the charts.

import { highlight } from "./charts.js";

const form = document.getElementById("slider");

const percent = (share) => (share === null ? "–" : `${Math.round(100 * share)}%`);

function show(cuts, slider) {
  const row = cuts.find(({ cut }) => Math.abs(cut - slider.valueAsNumber) < 1e-6);
  for (const output of form.querySelectorAll("output")) {
    const key = output.dataset.shows;
    output.value = key === "tags_per_photo" ? row[key].toFixed(1) : percent(row[key]);
  }
  slider.ariaValueText = percent(row.cut);
  highlight(`Cut ${percent(row.cut)}`);
}

if (form) {
  const cuts = JSON.parse(form.dataset.cuts);
  const slider = form.elements.cut;
  slider.addEventListener("input", () => show(cuts, slider));
  addEventListener("pageshow", () => show(cuts, slider));
}
