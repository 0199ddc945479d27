// Sends `data-live` forms to their JSON twins, so that an edit never reloads the page, and undoes.

import { announce, on, onKeys } from "./events.js";
import { call, refresh } from "./server.js";
import { complain, say, toast } from "./toast.js";

const undoable = [];
let queue = Promise.resolve();

/** Run changes one after another, so that quick keys reach the server in their order. */
function inTurn(change) {
  queue = queue.then(change).catch(complain);
  queue.then(refresh).catch(complain);
}

function undo() {
  inTurn(async () => {
    const edit = undoable.pop();
    if (edit === undefined) return say("There is nothing to undo here.");
    const { message } = await call("/api/edits/undo", { edit }).catch((error) => {
      if (error.status !== 404) undoable.push(edit);
      throw error;
    });
    say(message);
    announce("undone", { edit });
  });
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
  inTurn(async () => {
    const answer = await call(`/api${address}`, fields).catch((error) => {
      announce("refused", { form });
      throw error;
    });
    if (answer.edit !== null) undoable.push(answer.edit);
    form.reset();
    say(answer.message, answer.edit);
    announce("edited", answer);
  });
});

on("submit", "#toast", (_, event) => {
  event.preventDefault();
  undo();
});

onKeys(() => toast, { u: undo });

const editBeforeThisPage = toast?.querySelector("button").value;
if (editBeforeThisPage) undoable.push(Number(editBeforeThisPage));
