// Zooms and pans the photo in a `.canvas`: by double click, pinch, Ctrl and the wheel, or + and -.

import { on, onKeys } from "./events.js";

const MOST = 8;
const STEP = 2.5;

const pointers = new Map();
const currentCanvas = () => document.querySelector(".lightbox[open] .canvas, main .canvas");
const read = (canvas, name, otherwise) => Number(canvas.style.getPropertyValue(name) || otherwise);

export const isZoomed = (canvas) => canvas.classList.contains("zoomed");

export function resetZoom(canvas) {
  place(canvas, 1, 0, 0);
}

function place(canvas, zoom, x, y) {
  const within = (shift, size) => Math.min(0, Math.max(size * (1 - zoom), shift));
  canvas.style.setProperty("--zoom", zoom);
  canvas.style.setProperty("--x", within(x, canvas.clientWidth));
  canvas.style.setProperty("--y", within(y, canvas.clientHeight));
  canvas.classList.toggle("zoomed", zoom > 1);
  if (zoom > 1) sharpen(canvas);
}

/** Lay the full-size picture over the preview, once. */
function sharpen(canvas) {
  const preview = canvas.querySelector("img[src*='/preview']");
  if (!preview || canvas.querySelector("img[src$='full=1']")) return;
  preview.after(Object.assign(new Image(), { src: `${preview.src}&full=1`, alt: "" }));
}

/** Zoom by a factor, keeping the point under the pointer where it is. */
function zoomBy(canvas, factor, { clientX, clientY } = {}) {
  if (canvas.querySelector("video")) return;
  const box = canvas.getBoundingClientRect();
  const before = read(canvas, "--zoom", 1);
  const zoom = Math.min(MOST, Math.max(1, before * factor));
  const around = (name, point) => point - ((point - read(canvas, name, 0)) * zoom) / before;
  const x = around("--x", clientX === undefined ? box.width / 2 : clientX - box.left);
  const y = around("--y", clientY === undefined ? box.height / 2 : clientY - box.top);
  place(canvas, zoom, x, y);
}

function toggle(canvas, event) {
  if (isZoomed(canvas)) resetZoom(canvas);
  else zoomBy(canvas, STEP, event);
}

on("dblclick", ".canvas", toggle);
on("click", "[data-zoom]", () => toggle(currentCanvas()));
on("dragstart", ".canvas.zoomed", (_, event) => event.preventDefault());
on("pointerdown", ".canvas", (_, event) => pointers.set(event.pointerId, event));
for (const end of ["pointerup", "pointercancel"]) {
  document.addEventListener(end, (event) => pointers.delete(event.pointerId));
}

on("pointermove", ".canvas", (canvas, event) => {
  const last = pointers.get(event.pointerId);
  if (!last) return;
  pointers.set(event.pointerId, event);
  const other = [...pointers.values()].find((each) => each !== event);
  if (other) {
    const reach = (from) => Math.hypot(from.clientX - other.clientX, from.clientY - other.clientY);
    zoomBy(canvas, reach(event) / Math.max(reach(last), 1), other);
  } else if (isZoomed(canvas)) {
    const x = read(canvas, "--x", 0) + event.clientX - last.clientX;
    const y = read(canvas, "--y", 0) + event.clientY - last.clientY;
    place(canvas, read(canvas, "--zoom", 1), x, y);
  }
});

// A pinch on a trackpad arrives as the wheel with Ctrl. In the lightbox there is nothing to scroll.
for (const canvas of document.querySelectorAll(".canvas")) {
  const zoomByWheel = (event) => {
    if (!event.ctrlKey && !canvas.closest(".lightbox")) return;
    event.preventDefault();
    zoomBy(canvas, Math.exp(-event.deltaY / (event.ctrlKey ? 100 : 400)), event);
  };
  canvas.addEventListener("wheel", zoomByWheel, { passive: false });
}

onKeys(currentCanvas, {
  "+": () => zoomBy(currentCanvas(), STEP),
  "=": () => zoomBy(currentCanvas(), STEP),
  "-": () => zoomBy(currentCanvas(), 1 / STEP),
});
