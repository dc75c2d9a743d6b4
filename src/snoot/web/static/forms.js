// Sends a form in the background, so that a refusal leaves what was typed and chosen in place.

import { ask, markup } from "./server.js";

function show(page, address, sent) {
  // Adding or removing a photo must not undo what has been typed in the details beside it.
  const details = document.getElementById("details");
  if (details && details !== sent) page.getElementById("details").replaceWith(details);
  document.title = page.title;
  document.querySelector("main").replaceWith(page.querySelector("main"));
  if (address) history.replaceState(null, "", address);
  document.querySelector("[data-news]")?.focus();
}

document.addEventListener("submit", async (event) => {
  const form = event.target;
  if (form.method !== "post") return;
  event.preventDefault();
  if (form.ariaBusy || (form.dataset.confirm && !confirm(form.dataset.confirm))) return;
  const problem = form.querySelector("[role=alert]");
  problem.hidden = true;
  form.ariaBusy = "true";
  try {
    const response = await ask(form.action, { method: "POST", body: new FormData(form) });
    if (response.redirected) location.replace(response.url);
    else show(await markup(response), response.headers.get("Content-Location"), form);
  } catch ({ message }) {
    problem.hidden = false;
    problem.textContent = message;
  }
  form.ariaBusy = null;
});
