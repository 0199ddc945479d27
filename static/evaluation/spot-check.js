// Answering a spot check by keyboard, and never for a photo that nobody has seen.

import { onKeys } from "../js/events.js";

const question = document.getElementById("question");
const picture = question.querySelector("img");

// The second half of a double click may land on the next photo's button.
question.addEventListener("click", (event) => {
  const unseen = event.detail > 1 || (picture && !picture.complete);
  if (unseen && event.target.closest("[name=answer]")) event.preventDefault();
});

const answer = (value) => (event) =>
  event.repeat || question.querySelector(`[value=${value}]`).click();

onKeys(() => question, { y: answer("yes"), n: answer("no"), c: answer("unsure") });
