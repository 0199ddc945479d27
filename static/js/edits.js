// Sends `data-live` forms to their JSON twins, so that an edit never reloads the page, and undoes.

import { announce, on, onKeys } from "./events.js";
import { call, refresh } from "./server.js";
import { complain, refuse, say, toast } from "./toast.js";

const undoable = [];
let queue = Promise.resolve();

/** Run changes one after another, so that quick keys reach the server in their order. */
function inTurn(change, onError) {
  queue = queue.then(change).then(() => void refresh().catch(complain), onError);
}

async function undoLast() {
  const edit = undoable.pop();
  // An edit that led to this page may have changed any part of it, so the page is loaded again.
  if (edit === undefined && toast.elements.edit.value) return toast.submit();
  if (edit === undefined) return say("There is nothing to undo here.");
  const { message } = await call("/api/edits/undo", { edit }).catch((error) => {
    if (error.status !== 404) undoable.push(edit);
    throw error;
  });
  say(message);
  announce("undone", { edit });
}

// The second click of a double click would land on whatever the first has put under the pointer.
on("click", "form[method=post] button, button[formmethod=post]", (_, event) => {
  if (event.detail > 1) event.preventDefault();
});

on("submit", "form[data-live]", (form, event) => {
  if (event.submitter?.hasAttribute("data-plain")) return;
  event.preventDefault();
  const address = event.submitter?.getAttribute("formaction") ?? form.getAttribute("action");
  const fields = new FormData(form, event.submitter);
  async function send() {
    const answer = await call(`/api${address}`, fields);
    if (answer.edit !== null) undoable.push(answer.edit);
    // What has been typed since then is the next edit.
    const boxes = [...form.querySelectorAll("[type=text]")];
    if (boxes.every((box) => box.value === fields.get(box.name))) {
      for (const box of boxes) box.defaultValue = "";
      form.reset();
    }
    say(answer.message, answer.edit !== null);
    announce("edited", answer);
  }
  inTurn(send, (error) => {
    announce("refused");
    refuse(form, error);
  });
});

on("submit", "#toast", (_, event) => {
  event.preventDefault();
  inTurn(undoLast, complain);
});

onKeys(() => toast, { u: () => inTurn(undoLast, complain) });
