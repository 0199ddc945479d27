// Counts the selected photos, selects ranges, copies their paths and downloads them.

import { on, onKeys } from "./events.js";
import { focusedTile } from "./navigation.js";
import { call } from "./server.js";
import { shownTiles } from "./sheets.js";
import { refuse, say } from "./toast.js";

const lightbox = document.getElementById("lightbox");
const currentForm = () => !lightbox.open && document.querySelector("form.selectable");
let anchor = null;
let cleared = new Set();

function boxes(form) {
  return shownTiles(form).map((tile) => tile.querySelector("input"));
}

const ticked = (form) => boxes(form).filter((box) => box.checked);
const unticked = (form) => boxes(form).filter((box) => !box.checked);
const photosIn = (some) => some.reduce((sum, box) => sum + box.value.split(",").length, 0);

const looksAlike = (box) => box.closest(".tile").matches("[data-alike]");

/** With "All", the selection is every exact match whose box was not cleared, and any ticked. */
function showCount(form) {
  const all = form.elements.all;
  const leftOut = all?.checked ? photosIn(unticked(form).filter((box) => !looksAlike(box))) : 0;
  const byHand = photosIn(ticked(form).filter((box) => !all?.checked || looksAlike(box)));
  const count = byHand + (all?.checked ? Number(all.dataset.total) - leftOut : 0);
  if (all?.checked) all.checked = count > 0;
  if (all) all.indeterminate = all.checked && leftOut > 0;
  form.querySelector("output").textContent = `${count.toLocaleString("en")} selected`;
  form.classList.toggle("selecting", count > 0);
  for (const button of form.querySelectorAll("[data-needs-selection]")) button.disabled = !count;
}

function toggle(box, { shiftKey }) {
  const all = boxes(box.form);
  if (shiftKey && all.includes(anchor)) {
    const [from, to] = [all.indexOf(anchor), all.indexOf(box)].sort((a, b) => a - b);
    for (const between of all.slice(from, to + 1)) between.checked = box.checked;
  }
  anchor = box;
  cleared = new Set(unticked(box.form));
  showCount(box.form);
}

function flip(tile, event) {
  const box = tile.querySelector("input");
  box.checked = !box.checked;
  toggle(box, event);
}

on("click", ".selectable .tile > input", toggle);

// Once a selection has begun, a click anywhere on a photo adds to it instead of opening it.
document.addEventListener(
  "click",
  (event) => {
    const form = event.target.closest(".picture")?.closest(".selectable");
    const byPointer = event.detail > 0;
    if (!byPointer || !form?.matches(".picking, .selecting")) return;
    event.preventDefault();
    event.stopPropagation();
    flip(event.target.closest(".tile"), event);
  },
  { capture: true },
);

function followAll(all) {
  for (const box of boxes(all.form)) {
    if (!looksAlike(box)) box.checked = all.checked && !cleared.has(box);
  }
  showCount(all.form);
}

on("change", ".selectable [name=all]", (all) => {
  cleared.clear();
  followAll(all);
});
document.addEventListener("grown", () => {
  document.querySelectorAll(".selectable [name=all]:checked").forEach(followAll);
});

// A form knows nothing of the boxes in parked tiles.
on("formdata", "form.selectable", (form, { formData }) => {
  for (const box of ticked(form)) if (!box.isConnected) formData.append(box.name, box.value);
  if (!form.elements.all?.checked) return;
  for (const box of unticked(form)) formData.append("except", box.value);
});

on("reset", "form.selectable", (form) => {
  for (const box of boxes(form)) box.checked = box.defaultChecked = false;
  if (form.elements.all) form.elements.all.checked = false;
  showCount(form);
});

on("click", "[data-copy]", async (button, event) => {
  if (!navigator.clipboard) return; // Plain HTTP from another computer: the paths open as text.
  event.preventDefault();
  try {
    const { paths } = await call("/api/selection/paths", new FormData(button.form));
    await navigator.clipboard.writeText(paths.join("\n"));
    say(paths.length === 1 ? "Copied 1 path." : `Copied ${paths.length} paths.`);
  } catch (error) {
    refuse(button.form, error);
  }
});

// The zip is streamed, so the server is asked beforehand what it will have to leave out.
on("click", "[data-download]", async (button, event) => {
  if (event.defaultPrevented) return;
  event.preventDefault();
  try {
    const address = `/api${button.getAttribute("formaction")}`;
    say((await call(address, new FormData(button.form))).message);
    button.form.requestSubmit(button);
  } catch (error) {
    refuse(button.form, error);
  }
});

const flipFocused = (event) => flip(focusedTile(), event);
onKeys(() => currentForm() && document.activeElement.matches(".selectable .picture"), {
  x: flipFocused,
  X: flipFocused,
  " ": flipFocused,
});

onKeys(() => currentForm() && currentForm().matches(".selecting"), {
  Escape: () => currentForm().reset(),
  t: () => document.getElementById("selection-tag")?.focus(),
});

// The browser keeps ticks when the reader comes back to a page.
addEventListener("pageshow", () => document.querySelectorAll("form.selectable").forEach(showCount));
