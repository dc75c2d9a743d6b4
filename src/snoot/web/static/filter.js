// Applies a search form as it is filled in, by taking the list from the page that it leads to.

import { ask, markup } from "./server.js";

const form = document.querySelector("[data-filters]");
const count = document.getElementById("count");
let latest = 0;

async function refresh(event) {
  event.preventDefault();
  const turn = ++latest;
  const filled = [...new FormData(form)].filter(([, value]) => value);
  const address = `${location.pathname}?${new URLSearchParams(filled)}`;
  try {
    const page = await markup(await ask(address));
    if (turn !== latest) return;
    document.getElementById("found").replaceWith(page.getElementById("found"));
    count.textContent = page.getElementById("count").textContent;
    history.replaceState(null, "", address);
  } catch (problem) {
    if (turn === latest) count.textContent = problem.message;
  }
}

form.addEventListener("input", refresh);
form.addEventListener("submit", refresh);
