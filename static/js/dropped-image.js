// An image dropped or pasted on any page starts a search for photos like it.

import { on } from "./events.js";

let dragBeganHere = false;

function searchBy(files) {
  const input = Object.assign(document.createElement("input"), { type: "file", name: "image" });
  const form = Object.assign(document.createElement("form"), {
    method: "post",
    action: "/search/image",
    enctype: "multipart/form-data",
    hidden: true,
  });
  input.files = files;
  form.append(input);
  document.body.append(form);
  form.submit();
}

const carriesFile = (event) => !dragBeganHere && event.dataTransfer.types.includes("Files");

addEventListener("dragstart", () => (dragBeganHere = true));
addEventListener("dragend", () => (dragBeganHere = false));

addEventListener("dragover", (event) => {
  if (!carriesFile(event)) return;
  event.preventDefault();
  document.body.classList.add("dropping");
});

addEventListener("dragleave", (event) => {
  if (!event.relatedTarget) document.body.classList.remove("dropping");
});

addEventListener("drop", (event) => {
  if (!carriesFile(event)) return;
  event.preventDefault();
  document.body.classList.remove("dropping");
  searchBy(event.dataTransfer.files);
});

addEventListener("paste", ({ clipboardData }) => {
  const onlyAnImage = clipboardData.files.length && !clipboardData.types.includes("text/plain");
  if (onlyAnImage) searchBy(clipboardData.files);
});

on("change", "input[name=image]", (input) => input.form.requestSubmit());
