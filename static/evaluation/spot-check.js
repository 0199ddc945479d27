// Answering a spot check by keyboard.

import { onKeys } from "../js/events.js";

const question = document.getElementById("question");

/** A key that is held down must not answer for photos that nobody has seen. */
const answer = (value) => (event) =>
  event.repeat || question.querySelector(`[value=${value}]`).click();

onKeys(() => question, { y: answer("yes"), n: answer("no"), c: answer("unsure") });
