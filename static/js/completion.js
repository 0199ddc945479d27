// Completion as you type, for any box with `data-complete`, following ARIA's combobox pattern.

import { on } from "./events.js";
import { call } from "./server.js";

const list = Object.assign(document.createElement("ul"), {
  id: "suggestions",
  className: "suggestions",
  role: "listbox",
  ariaLabel: "Suggestions",
});
let owner = null;
let sent = false; // An answer that comes after its form was sent would cover the outcome.

function close() {
  list.remove();
  owner?.setAttribute("aria-expanded", "false");
  owner?.removeAttribute("aria-activedescendant");
  owner?.removeAttribute("aria-controls");
  owner = null;
}

function open(box, completions) {
  close();
  if (!completions.length) return;
  owner = box;
  list.replaceChildren(...completions.map(option));
  box.after(list);
  box.setAttribute("aria-controls", list.id);
  box.ariaExpanded = "true";
}

function option({ label, count, text }, index) {
  const item = Object.assign(document.createElement("li"), {
    id: `suggestion-${index}`,
    role: "option",
  });
  item.dataset.text = text;
  item.append(
    Object.assign(document.createElement("span"), { textContent: label }),
    Object.assign(document.createElement("span"), {
      className: "count",
      textContent: count.toLocaleString("en"),
    }),
  );
  return item;
}

function highlight(step) {
  const items = [...list.children];
  const current = items.findIndex((item) => item.ariaSelected === "true");
  const next = items.at(current < 0 && step < 0 ? -1 : (current + step) % items.length);
  for (const item of items) item.ariaSelected = String(item === next);
  owner.setAttribute("aria-activedescendant", next.id);
  owner.value = next.dataset.text;
}

on("focusin", "[data-complete]", (box) => {
  Object.assign(box, { role: "combobox", ariaAutoComplete: "list", ariaExpanded: "false" });
});

on("input", "[data-complete]", async (box) => {
  const typed = box.value;
  sent = false;
  if (!typed.trim()) return close();
  const address = `${box.dataset.complete}?${new URLSearchParams({ q: typed })}`;
  const { completions } = await call(address).catch(() => ({ completions: [] }));
  if (!sent && box.value === typed && document.activeElement === box) open(box, completions);
});

on("keydown", "[data-complete]", (box, event) => {
  if (event.isComposing) return;
  if (event.key === "Escape") {
    event.preventDefault();
    if (owner) close();
    else (box.closest("dialog") ?? document.getElementById("main")).focus({ preventScroll: true });
  } else if (owner && ["ArrowDown", "ArrowUp"].includes(event.key)) {
    event.preventDefault();
    highlight(event.key === "ArrowDown" ? 1 : -1);
  }
});

// On mousedown, because the box loses the focus, and the list with it, before a click arrives.
on("mousedown", "#suggestions li", (item, event) => {
  event.preventDefault();
  const box = owner;
  box.value = item.dataset.text;
  close();
  if (box.type === "search") box.form.requestSubmit();
});

on("focusout", "[data-complete]", close);
document.addEventListener("submit", () => {
  sent = true;
  close();
});
